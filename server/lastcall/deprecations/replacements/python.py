"""Proposes the Python name or expression that a notice advises, and the public name of what an old one holds."""

import ast
import builtins
from collections.abc import Iterator

from lastcall.deprecations.notice import is_standard
from lastcall.deprecations.replacements.definitions import NamedValue, is_offered, named_value, with_parents
from lastcall.deprecations.replacements.likeness import changes_result_of, forwarded_callee, is_like, is_same_value
from lastcall.deprecations.replacements.sites import UseSite
from lastcall.deprecations.warnings.callees import parameter_names
from lastcall.deprecations.warnings.syntax import dotted
from lastcall.deprecations.warnings.values import Class, Closure, Globals, InstanceValue, Symbolic
from lastcall.packs.schema import Change
from lastcall.routes import Route

# All that an advised expression may be made of.
_PLAIN = (ast.Call, ast.keyword, ast.Attribute, ast.Name, ast.Constant, ast.UnaryOp, ast.USub, ast.Tuple, ast.Load)
# In advice, these stand for any argument. Another word, such as `dtype`, may stand for only some.
_ANY_OBJECT = ("obj", "x", "value")


def proposals(site: UseSite) -> Iterator[Change]:
    old = named_value(site.current, site, site.use.route)
    if old is None:
        return
    options = site.advice.options
    # "Use `SHARP` or `Filter.SHARP`" names one thing. Between different things, only the user can choose.
    is_one_thing = len({each.rpartition(".")[2] for each in options}) == 1
    for option in options:
        if not all(part.isidentifier() for part in option.split(".")):
            if is_one_thing and (change := _spelled_out(site, old, option)):
                yield change
            continue
        for rename in _meanings(site, old, option):
            if is_same_value(site, old, rename) or (is_one_thing and is_like(site, old, rename)):
                yield Change(rename=rename)
    for name in _held_names(old):
        for rename in _meanings(site, old, name):
            if is_same_value(site, old, rename) or (forwarded_callee(old) and is_like(site, old, rename)):
                yield Change(rename=rename)


def _held_names(old: NamedValue) -> Iterator[str]:
    """The dotted name of what the old name gives, or hands its whole call to."""
    value = old.value
    if isinstance(value, Symbolic) and value.is_foreign:
        yield value.name.removeprefix("builtins.")
    elif isinstance(value, Class | Closure) and isinstance(old.ref.holder, Globals):
        home = value.frame.globals.name
        yield from (f"{each}.{value.name}" for each in with_parents(home))
    if callee := forwarded_callee(old):
        yield callee


def _meanings(site: UseSite, old: NamedValue, written: str) -> Iterator[str]:
    """What a dotted name in a notice may stand for, each as a change's `rename`, the nearest to the use first."""
    *path, name = parts = written.split(".")
    holder = old.ref.holder
    if not isinstance(holder, Globals):
        if not path or _is_receiver(old, path[-1]):
            yield name
        return
    for start, first in enumerate(parts):
        is_in_holder = not start or f".{holder.name}".endswith(f".{'.'.join(parts[:start])}")
        if is_in_holder and not _is_package(old, first) and _is_offered(site, site.holder.member(first)):
            yield ".".join(parts[start:])
    yield from _symbols(site, old, parts)


def _symbols(site: UseSite, old: NamedValue, parts: list[str]) -> Iterator[str]:
    """The exports, as `module#name`, that a dotted name may stand for."""
    first, package = parts[0], old.ref.module.name.partition(".")[0]
    if len(parts) > 1 and _is_package(old, first):
        spellings = [[package, *parts[1:]]]
    else:
        spellings = [*([*home.split("."), *parts] for home in with_parents(old.ref.module.name)), parts]
    for spelling in spellings:
        if len(spelling) > 1 and is_standard(spelling[0]):
            yield f"{'.'.join(spelling[:-1])}#{spelling[-1]}"
            continue
        # "Moved to `shop.text`" names the module alone.
        for whole in (spelling, [*spelling, site.name]):
            for count in reversed(range(1, len(whole))):
                module, names = ".".join(whole[:count]), whole[count:]
                routes = (Route(module).member(*names[: index + 1]) for index in range(len(names)))
                if all(_is_offered(site, route) for route in routes):
                    yield f"{module}#{'.'.join(names)}"
    if len(parts) == 1 and hasattr(builtins, first):
        yield f"builtins#{first}"


def _is_package(old: NamedValue, word: str) -> bool:
    """Whether the word is the package's name, or its customary short form, as `np` is of `numpy`."""
    package = old.ref.module.name.partition(".")[0]
    return word == package or (len(word) == 2 and word[0] == package[:1] and word[1] in package)


def _is_offered(site: UseSite, route: Route) -> bool:
    return any(is_offered(release, site, route) for release in site.releases)


def _is_receiver(old: NamedValue, word: str) -> bool:
    """Whether a notice means the object by this word: `self`, its class, or the start of that, as `fig` is."""
    holder = old.ref.holder
    class_ = holder.of if isinstance(holder, InstanceValue) else holder
    owners = [each.name.lower() for each in (class_, *class_.ancestry) if isinstance(each, Class)]
    is_short = len(word) > 2 and word.islower() and any(each.startswith(word) for each in owners)
    return is_short or word.lower() in (*owners, "self", "cls")


def _spelled_out(site: UseSite, old: NamedValue, code: str) -> Change | None:
    """A template for advice such as `shop.Cart(items).total()`, where `items` is a parameter of the old function."""
    use = site.use
    if "$" in code or use.has_unpacked or use.action != ("call" if old.callee else "read"):
        return None
    names = parameter_names(*old.callee) if old.callee else []
    given = {name: f"${index}" for index, name in enumerate(names[: len(use.arguments)])}
    given |= {name: f"${name}" for name, _ in use.keywords}
    if len(given) != len(use.arguments) + len(use.keywords):
        return None
    filler = _Filler(site, old, given)
    try:
        tree = filler.visit(ast.parse(code, mode="eval").body)
    except (SyntaxError, ValueError, RecursionError):
        return None
    template = ast.unparse(tree)
    last_called = ast.unparse(tree.func).rpartition(".")[2] if isinstance(tree, ast.Call) else ""
    if old.definition and changes_result_of(old.definition, last_called):
        return None
    drops_receiver = not isinstance(old.ref.holder, Globals) and "$receiver" not in template
    return None if filler.unused or drops_receiver else Change(template=template, imports=filler.imports)


class _Filler(ast.NodeTransformer):
    """Turns an advised expression into a template. It raises `ValueError` at a part whose meaning is not clear."""

    def __init__(self, site: UseSite, old: NamedValue, given: dict[str, str]) -> None:
        self._site, self._old = site, old
        # The placeholder of each argument that the template has not taken yet, by its parameter's name.
        self.unused = given
        self.imports: list[str] = []
        self._callees: list[ast.expr] = []

    def visit(self, node: ast.AST) -> ast.AST:
        if not isinstance(node, _PLAIN):
            raise ValueError
        if isinstance(node, ast.Call):
            self._callees.append(node.func)
        if isinstance(node, ast.Name | ast.Attribute) and ast.unparse(node) == dotted(node):
            return ast.Name(self._written(dotted(node), is_called=node in self._callees))
        return self.generic_visit(node)

    def _written(self, name: str, *, is_called: bool) -> str:
        site, old = self._site, self._old
        first, dot, rest = name.partition(".")
        if first in _ANY_OBJECT and list(self.unused.values()) == ["$0"]:
            first = next(iter(self.unused))
        if first in self.unused:
            return self.unused.pop(first) + dot + rest
        if not isinstance(old.ref.holder, Globals):
            if rest and _is_receiver(old, first):
                return f"$receiver.{rest}"
            if is_called and _is_offered(site, site.route_after(name)):
                return f"$receiver.{name}"
        # A small word that is not called stands for some value of the user's, as `dtype` does.
        if not (rest or is_called) and name.islower():
            raise ValueError
        for symbol in _symbols(site, old, name.split(".")):
            module, _, path = symbol.partition("#")
            if module == "builtins":
                return path
            # Nothing shows that Python's own library has what the sentence says.
            if not is_standard(module):
                self.imports.append(f"{module}#{path.partition('.')[0]}")
                return path
        raise ValueError
