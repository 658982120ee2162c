"""Decides whether a Python name that a notice advises can stand where the old one does."""

import ast

from lastcall.deprecations.notice import is_standard
from lastcall.deprecations.replacements.accepting import exists
from lastcall.deprecations.replacements.definitions import NamedValue, named_value, only_warns
from lastcall.deprecations.replacements.sites import UseSite
from lastcall.deprecations.warnings.callees import parameter_names
from lastcall.deprecations.warnings.operations import defaults_of
from lastcall.deprecations.warnings.run import MISSING
from lastcall.deprecations.warnings.syntax import Definition, assigned_names, dotted
from lastcall.deprecations.warnings.values import SCALARS, Class, Closure, Globals, Symbolic


def is_same_value(site: UseSite, old: NamedValue, rename: str) -> bool:
    """Whether both names give one and the same object."""
    if isinstance(old.value, Symbolic) and old.value.is_foreign:
        return old.value.name == rename.replace("#", ".")
    new = named_value(site.current, site, site.route_after(rename))
    return new is not None and isinstance(old.member, Class | Closure) and old.member is new.member


def is_like(site: UseSite, old: NamedValue, rename: str) -> bool:
    """False where the code shows that the new name is another kind of thing, or would mean something else."""
    route, name = site.route_after(rename), rename.replace("#", ".").rpartition(".")[2]
    forwards = (forwarded_callee(old) or "").rpartition(".")[2] == name
    if "#" in rename and is_standard(rename):
        # Python's own library is not read, so only the old code can show what it has.
        is_called = old.definition and _calls_of(name, old.definition) and _passes_on(old.definition, name)
        return forwards or (rename.startswith("builtins#") and bool(is_called or _is_unreadable(old)))
    release = next((each for each in site.releases if exists(each, site, route)), None)
    new = named_value(release, site, route) if release else None
    if new is None or isinstance(new.value, Globals) != isinstance(old.value, Globals):
        return False
    if isinstance(old.value, SCALARS) and isinstance(new.value, SCALARS) and not old.is_property:
        return bool(old.value == new.value)
    if _is_unreadable(old) and isinstance(old.ref.holder, Globals):
        return True
    if isinstance(old.value, Class) or isinstance(new.value, Class):
        return _is_like_class(site, old, new)
    if old.definition and new.definition and not _returns_the_same(old.definition, new.definition):
        return False
    if old.definition and not _passes_on(old.definition, name):
        return False
    if old.callee and new.callee:
        is_shown = _does_the_same(old.callee, new.callee, name, is_renamed=site.advice.is_renaming)
        return is_shown and _takes_same_call(site, old.callee, new.callee, forwards=forwards)
    if old.callee or new.callee:
        return forwards
    # Two properties or attributes of one object have no signatures to compare.
    result = _returned(old.definition) if old.definition else None
    reads_other = isinstance(result, ast.Attribute) and result.attr != name and not result.attr.startswith("_")
    return not isinstance(old.ref.holder, Globals) and not reads_other and _is_unreadable(new) == _is_unreadable(old)


def forwarded_callee(old: NamedValue) -> str | None:
    """The dotted name that a function or a class only hands all its arguments to, each in its own place."""
    if isinstance(old.value, Class):
        return _only_base(old.value, old.callee)
    call = _returned(old.definition) if old.definition and old.callee else None
    if not isinstance(call, ast.Call) or not old.callee or isinstance(old.definition, ast.AsyncFunctionDef):
        return None
    taken, names = old.callee[0].node.args, parameter_names(*old.callee)
    expected = names[: len(names) - len(taken.kwonlyargs)]
    if taken.vararg:
        expected.append(f"*{taken.vararg.arg}")
    positional = [ast.unparse(each) for each in call.args]
    keywords = {each.arg or "**": ast.unparse(each.value) for each in call.keywords}
    by_name = {name: name for name in names if name not in positional}
    if taken.kwarg:
        by_name["**"] = taken.kwarg.arg
    is_whole = positional == expected[: len(positional)] and (not taken.vararg or positional == expected)
    is_name = ast.unparse(call.func) == dotted(call.func) and dotted(call.func).partition(".")[0] not in names
    return dotted(call.func) if is_whole and is_name and keywords == by_name else None


def _only_base(class_: Class, constructor: tuple[Closure, int] | None) -> str | None:
    """The base of a class that adds nothing to it but a warning."""
    node = constructor[0].node if constructor else None
    if list(class_.declarations) != ["__init__"] or len(class_.node.bases) != 1 or not isinstance(node, Definition):
        return None
    *before, last = node.body
    calls_base = ast.unparse(last) == "super().__init__(*args, **kwargs)"
    return dotted(class_.node.bases[0]) if calls_base and before and all(map(only_warns, before)) else None


def _returned(definition: Definition) -> ast.expr | None:
    """What a function returns, if it does nothing else but warn."""
    *before, last = definition.body
    return last.value if isinstance(last, ast.Return) and all(map(only_warns, before)) else None


def _is_unreadable(named: NamedValue) -> bool:
    """Whether it is a constant, is compiled or is gone, so that there is no code to compare."""
    if named.is_property:
        return True
    declarations = named.ref.module.summary.declarations.get(named.ref.dotted_name, ())
    is_source = named.ref.module.path.suffix != ".pyi" and named.value is not MISSING
    if is_source and any(each.kind in ("function", "class") for each in declarations):
        return False
    return isinstance(named.value, (Symbolic, *SCALARS))


def _is_like_class(site: UseSite, old: NamedValue, new: NamedValue) -> bool:
    """A class stands in for one that only derives from it, or whose public members it all has."""
    if not (isinstance(old.value, Class) and isinstance(new.value, Class)):
        return False
    before, after = old.callee, new.callee
    ancestors = [each for each in (new.value, *new.value.ancestry) if isinstance(each, Class)]
    offered = {name for each in ancestors for name in each.declarations}
    members = {name for name in old.value.declarations if not name.startswith("_")}
    derives = new.value.node.name in (dotted(base).rpartition(".")[2] for base in old.value.node.bases)
    if not members <= offered or not (derives or members):
        return False
    return _takes_same_call(site, before, after, forwards=derives) if before and after else derives


def _returns_the_same(old: Definition, new: Definition) -> bool:
    declared = {ast.unparse(each.returns).strip("'\"") for each in (old, new) if each.returns}
    return type(old) is type(new) and (len(declared) < 2 or any("Self" in each for each in declared))


def changes_result_of(old: Definition, name: str) -> bool:
    """Whether the old function calls one of this name, and goes on to work with what it gets."""
    results = [each.value for each in ast.walk(old) if isinstance(each, ast.Return | ast.Expr)]
    results += [each.value for each in results if isinstance(each, ast.Await | ast.YieldFrom)]
    return any(call not in results for call in _calls_of(name, old))


def _passes_on(old: Definition, name: str) -> bool:
    """False if the old function calls the new one, but changes what it gives to it or gets from it."""
    values = (each for call in _calls_of(name, old) for each in (*call.args, *(k.value for k in call.keywords)))
    passed = {ast.unparse(each).lstrip("*") for each in values}
    parameters = {each.arg for each in ast.walk(old.args) if isinstance(each, ast.arg)}
    return passed <= parameters - assigned_names(old.body) and not changes_result_of(old, name)


def _calls_of(name: str, function: ast.AST) -> list[ast.Call]:
    calls = (each for each in ast.walk(function) if isinstance(each, ast.Call))
    return [each for each in calls if ast.unparse(each.func).rpartition(".")[2] == name]


def _does_the_same(old: tuple[Closure, int], new: tuple[Closure, int], name: str, *, is_renamed: bool) -> bool:
    """Whether more than the sentence says so. "Use `box` instead" may point from a size to a rectangle.

    The old function must hand its parameters to their namesakes in the new one. If it does not call the new one, that
    must have no parameter by position that the old one lacks.
    """
    before, after = parameter_names(*old), parameter_names(*new)
    if calls := _calls_of(name, old[0].node):
        passed = [pair for call in calls for pair in zip(after, call.args, strict=False)]
        passed += [(each.arg, each.value) for call in calls for each in call.keywords if each.arg]
        return all(key.strip("_") == value.id.strip("_") for key, value in passed if isinstance(value, ast.Name))
    by_position = after[: len(after) - len(new[0].node.args.kwonlyargs)]
    return is_renamed or (not set(before).isdisjoint(after) and set(by_position) <= set(before))


def _takes_same_call(site: UseSite, old: tuple[Closure, int], new: tuple[Closure, int], *, forwards: bool) -> bool:
    """Whether each position means the same parameter, and what the call leaves out has the same default."""
    before, after = ([name.strip("_") for name in parameter_names(*each)] for each in (old, new))
    old_defaults, new_defaults = (defaults_of(function.node.args) for function, _ in (old, new))
    use = site.use
    is_known = use.action == "call" and not use.has_unpacked
    count = len(use.arguments) if is_known else len(before)
    given = {*before[:count], *(name for name, _ in use.keywords)} if is_known else set()
    for name in old_defaults.keys() & new_defaults.keys() - given:
        values = [each[name] for each in (old_defaults, new_defaults)]
        literals = [each.value for each in values if isinstance(each, ast.Constant) and each.value is not None]
        if len(literals) == 2 and literals[0] != literals[1]:
            return False
    if old[0].node.args.vararg and not forwards:
        return before == after and new[0].node.args.vararg is not None
    # A parameter of another name may well take another kind of value.
    if before[:count] != after[: min(count, len(before))]:
        return False
    return is_known or (forwards and not before) or all(name in new_defaults for name in after[len(before) :])
