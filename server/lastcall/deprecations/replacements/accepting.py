"""Accepts a proposed change if its result exists, is public, takes the call, does not warn, and follows the advice."""

import ast
import re
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from lastcall.deprecations.notice import Shown, Use, is_standard
from lastcall.deprecations.releases.calls import Callee, callees
from lastcall.deprecations.replacements.sites import Readers, UseSite, is_public
from lastcall.packs.schema import Change, listed
from lastcall.packs.templates import PLACEHOLDER
from lastcall.routes import RESULT, Route, parse_route
from lastcall.semantic.lookup.presence import Found, presence
from lastcall.semantic.lookup.signatures import parameters_of

# What `$` becomes, so that a template can be parsed.
_MARK = "__at_"


def agrees_with_advice(site: UseSite, change: Change) -> bool:
    """A change of arguments is proposed only where the code does the same, whatever else the advice offers."""
    if site.notice.argument is not None:
        return True
    if change.template:
        return site.advice.allows(PLACEHOLDER.sub("", str(change.template)))
    return site.advice.allows(re.split(r"[#./]", str(change.rename))[-1])


def works_in(release: Readers, site: UseSite, change: Change) -> bool:
    if site.notice.argument is not None:
        return _takes_arguments(release, site, _with_arguments(site, change))
    uses = list(_uses_in_template(site, change)) if change.template else [_renamed(site, str(change.rename))]
    for use in uses:
        # What the old code took from a private module, the new code may take from there too.
        new_part = Route("", use.route.steps[len(site.holder.steps) :]) if use.route.extends(site.holder) else use.route
        if use.route.dotted == site.use.route.dotted or not is_public(str(new_part)):
            return False
        if site.is_python and is_standard(use.route.start):
            continue
        if not exists(release, site, use.route) or _is_served(release, site, use.route):
            return False
        if not _binds(release, site, use) or _warns(release, site, use):
            return False
    return True


def exists(release: Readers, site: UseSite, route: Route) -> bool:
    """Whether the release is known to have what the route leads to."""
    return isinstance(presence(release.lookup, site.importer, route), Found)


def _is_served(release: Readers, site: UseSite, route: Route) -> bool:
    """Whether only a `__getattr__` gives the name. That is how a library keeps an old place alive."""
    follow = partial(release.lookup.follow, site.importer)
    is_declared = not route.steps or follow(route).symbols
    return not is_declared and bool(release.lookup.types.members(follow(route.holder).values, "__getattr__"))


def _warns(release: Readers, site: UseSite, use: Use) -> bool:
    specifier = use.route.start
    is_new_import = site.is_python and specifier != site.specifier
    asked = [use, Use(Route(specifier), "import")] if is_new_import else [use]
    if use.action == "import" and site.name:
        # The new name is imported in order to be used.
        asked.append(Use(use.route, "read"))
    return any(site.notices(release, each) for each in asked)


def _binds(release: Readers, site: UseSite, use: Use) -> bool:
    """False if the release shows a signature that does not take the call."""
    if use.action != "call":
        return True
    lookup = release.lookup
    declared = lookup.types.overloads(lookup.follow(site.importer, use.route).values)
    # The first gives nothing for the project's own functions.
    listed = callees(lookup, site.importer, use.route) or [Callee(each, parameters_of(each)) for each in declared]
    return not listed or not all(each.mismatches(use) for each in listed)


def _takes_arguments(release: Readers, site: UseSite, use: Use) -> bool:
    """Judges the changed arguments alone. The call's other keywords may have findings and fixes of their own."""
    changed = tuple(each for each in use.keywords if each not in site.use.keywords)
    if not exists(release, site, use.route):
        return False
    if not _binds(release, site, replace(use, keywords=changed, has_unpacked=True)):
        return False
    if not _binds(release, site, use) and _binds(release, site, site.use):
        return False
    others = {name for name, _ in site.use.keywords} - {site.notice.argument}
    return all(each.argument in others for each in site.notices(release, use))


def _renamed(site: UseSite, rename: str) -> Use:
    return replace(site.use, route=site.route_after(rename))


def _with_arguments(site: UseSite, change: Change) -> Use:
    given: dict[int | str, Shown] = dict([*enumerate(site.use.arguments), *site.use.keywords])
    for keys in (replace(change, arg=site.notice.argument), *change.also):
        assert isinstance(keys.arg, int | str)
        value = given.pop(keys.arg)
        if not keys.drop:
            given[str(keys.rename) if keys.rename else keys.arg] = Shown("string", keys.set) if keys.set else value
    positions = sorted(key for key in given if isinstance(key, int))
    keywords = tuple((key, value) for key, value in given.items() if isinstance(key, str))
    return replace(site.use, arguments=tuple(given[each] for each in positions), keywords=keywords)


def _uses_in_template(site: UseSite, change: Change) -> Iterator[Use]:
    """Each read and call of a library's name that the template makes."""
    tree = ast.parse(str(change.template).replace("$", _MARK), mode="eval")
    starts = {symbol.partition("#")[2]: parse_route(symbol) for symbol in listed(change.imports)}
    starts[f"{_MARK}receiver"] = site.holder
    given = {f"{_MARK}{key}": value for key, value in [*enumerate(site.use.arguments), *site.use.keywords]}

    def route(node: ast.AST) -> Route | None:
        if isinstance(node, ast.Attribute) and (owner := route(node.value)):
            return owner.member(node.attr)
        if isinstance(node, ast.Call) and (callee := route(node.func)):
            return callee.then(RESULT)
        return starts.get(node.id) if isinstance(node, ast.Name) else None

    def shown(node: ast.expr) -> Shown:
        if isinstance(node, ast.Constant) and isinstance(node.value, str | int | float | None):
            return Shown("none" if node.value is None else "unknown", node.value)
        return given.get(node.id, Shown()) if isinstance(node, ast.Name) else Shown()

    call_of: dict[ast.AST, ast.Call] = {node.func: node for node in ast.walk(tree) if isinstance(node, ast.Call)}
    for node in ast.walk(tree):
        found = route(node)
        if found is None or found == site.holder or not found.name:
            continue
        if call := call_of.get(node):
            positional = [each for each in call.args if not isinstance(each, ast.Starred)]
            keywords = tuple((each.arg, shown(each.value)) for each in call.keywords if each.arg)
            is_open = len(positional) + len(keywords) < len(call.args) + len(call.keywords)
            yield Use(found, "call", tuple(map(shown, positional)), keywords, is_open)
        else:
            yield Use(found, "read")
