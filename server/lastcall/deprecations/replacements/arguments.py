"""Proposes changes to one argument of a Python call: a keyword for it, another keyword, another value, or none."""

import ast
import re
from collections.abc import Iterator

from lastcall.deprecations.replacements.advice import says_no_effect
from lastcall.deprecations.replacements.definitions import NamedValue, named_value, only_warns
from lastcall.deprecations.replacements.effects import effects_of, identity
from lastcall.deprecations.replacements.sites import UseSite, is_public
from lastcall.deprecations.warnings.callees import parameter_names
from lastcall.deprecations.warnings.syntax import Definition
from lastcall.deprecations.warnings.values import Arguments, Closure, Value
from lastcall.packs.schema import ArgumentKeys, Change

_Given = dict[int | str, Value]
_KEYWORD = re.compile(r"[A-Za-z]\w*(?==|$)")


def proposals(site: UseSite) -> Iterator[Change]:
    which = site.notice.argument
    if which is None or site.use.action != "call":
        return
    # A target that only warns still has the code that translates the old argument.
    for release in site.releases_with_old:
        old = named_value(release, site, site.use.route)
        arguments = release.python.values.arguments(site.importer, site.use)
        given: _Given = dict([*enumerate(arguments.positional), *arguments.keywords.items()])
        if old is None or which not in given or not (callee := old.callee):
            continue
        if isinstance(which, int) and release is site.current and not site.use.has_unpacked:
            yield from _by_keyword(*callee, range(which, len(arguments.positional)))
        yield from _with_same_effects(site, old, given, which)
        new = named_value(site.target, site, site.use.route) if site.target and site.notice.is_broken else None
        if isinstance(which, str) and new and new.callee:
            yield from _renamed_parameter(callee[0], new.callee[0], which)


def _by_keyword(function: Closure, skipped: int, positions: range) -> Iterator[Change]:
    taken = function.node.args
    names = [*(None for _ in taken.posonlyargs), *(each.arg for each in taken.args)][skipped:]
    if positions.stop <= len(names) and all(names[each] and is_public(names[each] or "") for each in positions):
        later = [ArgumentKeys(arg=each, pass_by="keyword", rename=names[each]) for each in positions[1:]]
        yield Change(pass_by="keyword", rename=names[positions[0]], also=later)


def _renamed_parameter(old: Closure, new: Closure, keyword: str) -> Iterator[Change]:
    """The target's name for a parameter, if the function's body is the same in all else."""
    if not isinstance(old.node, Definition) or not isinstance(new.node, Definition):
        return
    bodies = ([each for each in node.body if not only_warns(each)] for node in (old.node, new.node))
    before, after = ("\n".join(map(ast.unparse, body)) for body in bodies)
    for name in set(parameter_names(new, 0)) - set(parameter_names(old, 0)):
        if before != after and re.sub(rf"(?<![\w.]){re.escape(keyword)}\b(?!=)", name, before) == after:
            yield Change(rename=name)


def _with_same_effects(site: UseSite, old: NamedValue, given: _Given, which: int | str) -> Iterator[Change]:
    """Those changes after which the library's code does just what it did."""

    def is_same(changed: _Given) -> bool:
        return before is not None and effects_of(old.program, old.value, _arguments(changed)) == before

    def renamed(names: list[str]) -> Iterator[Change]:
        for name in dict.fromkeys(names):
            is_free = isinstance(which, str) and name not in given and is_public(name)
            if is_free and is_same(others | {name: given[which]}):
                yield Change(rename=name)

    assert old.callee
    before = effects_of(old.program, old.value, _arguments(given))
    others = {key: value for key, value in given.items() if key != which}
    parameters = parameter_names(*old.callee)
    dropping_is_same = (isinstance(which, str) or which + 1 not in given) and is_same(others)
    advised = [found[0] for each in site.advice.options if (found := _KEYWORD.search(each.rpartition(".")[2]))]
    # With a value that changes nothing, any keyword would pass the test, even one that does not exist.
    yield from renamed([name for name in advised if name in parameters or not dropping_is_same])
    if isinstance(given[which], str):
        texts = [each.rpartition("=")[2].strip("'\"") for each in site.advice.options]
        yield from (Change(set=text) for text in texts if not dropping_is_same and is_same(given | {which: text}))
    is_said = any(map(says_no_effect, site.texts))
    if (dropping_is_same and (is_said or _reaches_body(old.callee[0], which))) or (is_said and before is None):
        yield Change(drop=True)
    if not dropping_is_same:
        held = identity(given[which])
        yield from renamed([name for _, reads in before or () for name, value in reads if value == held])


def _reaches_body(function: Closure, which: int | str) -> bool:
    """False if only a decorator knows the argument. What a decorator does with it is not compared."""
    for node in ast.walk(function.node):
        if (isinstance(node, ast.arg) and node.arg == which) or (
            isinstance(node, ast.Constant) and node.value == which
        ):
            return True
    return isinstance(which, int)


def _arguments(given: _Given) -> Arguments:
    positional = tuple(given[key] for key in sorted(key for key in given if isinstance(key, int)))
    return Arguments(positional, {key: value for key, value in given.items() if isinstance(key, str)})
