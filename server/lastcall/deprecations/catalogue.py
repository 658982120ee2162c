"""Rules made from a pack's catalogue, one for each import that needs it, and the new home of each name.

A rule with the `catalogue` key lends its id and its texts. What the pack's other rules say comes first.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from string import Template
from typing import Any, NamedTuple

from msgspec.structs import replace

from lastcall.deprecations.context import Context
from lastcall.packs.catalogue import Catalogue, Export, Group, deciding_key
from lastcall.packs.rules import Rule
from lastcall.packs.ruleset import PackIndex
from lastcall.packs.schema import listed
from lastcall.packs.symbols import last_name, module_route
from lastcall.syntax.manifest.base import Manifest
from lastcall.versions import is_older, is_version

_LIVE, _DEPRECATED, _GONE = range(3)
_IMPORT_EACH = "Import each name that is used from the subpath that has it now. A mock that supplies none can go."


@dataclass
class Installed:
    """A host that is newer than the catalogue. `subpaths` are the keys of its exports map, true if they load."""

    version: str
    subpaths: dict[str, bool]
    catalogue: Catalogue

    def lacks(self, module: str) -> bool:
        key = deciding_key(self.subpaths, "." + module.removeprefix(self.catalogue.data.package))
        return bool(self.subpaths) and (key is None or not self.subpaths[key])

    @cached_property
    def lost(self) -> frozenset[str]:
        return frozenset(filter(self.lacks, self.catalogue.data.modules))


class Hosts(NamedTuple):
    """What the project says about the hosts that a new home must suit."""

    floor: str | None
    # The catalogue's modules that the installed host no longer has.
    lost: frozenset[str]


class Home(NamedTuple):
    export: Export
    # Why moving there needs review, apart from the host's version.
    doubt: str | None


def newer_installed(context: Context) -> Installed | None:
    catalogue, manifest = context.pack.catalogue, context.installed
    return _if_newer(manifest, catalogue) if catalogue and manifest else None


@lru_cache(maxsize=4)
def _if_newer(manifest: Manifest, catalogue: Catalogue) -> Installed | None:
    entry, exports = manifest.get("version"), manifest.get("exports")
    version = entry.text if entry else None
    if not (version and is_version(version) and is_older(catalogue.newest, version)):
        return None
    targets = (exports.children or {}).items() if exports else ()
    subpaths = {str(key): bool(to.children or to.text) for key, to in targets if str(key).startswith(".")}
    return Installed(version, subpaths, catalogue)


def hosts_of(context: Context) -> Hosts:
    floor, installed = context.floor, newer_installed(context)
    return Hosts(floor.version if floor else None, installed.lost if installed else frozenset())


def names_to_look_for(context: Context, module: str) -> Iterator[str]:
    """For a module that is imported whole: the names in the file that it lost or deprecated."""
    if catalogue := _catalogue_for(context, module):
        exports = catalogue.exports(module).values()
        yield from (e.name for e in exports if not e.history.is_current and context.source.has_word(e.name))


def rule_for_module(context: Context, module: str) -> Rule | None:
    catalogue, model = _catalogue_for(context, module), context.index.models.get("removed")
    if catalogue is None or model is None:
        return None
    listing, installed = catalogue.data.modules.get(module), newer_installed(context)
    if listing and listing.removed_in:
        return _made(model, module=module, removed_in=listing.removed_in, message="$name is gone.")
    if installed and installed.lacks(module):
        message = f"The installed {catalogue.data.package} {installed.version} does not export {module}."
        wildcard = f"{catalogue.data.package}*" if listing else None
        return _made(model, module=module, removed=True, message=message, rename=wildcard)
    return None


def module_message(context: Context, rule: Rule, module: str, names: list[str]) -> str | None:
    """For a module that is gone, given the imported names that have no finding of their own."""
    catalogue = _catalogue_for(context, module)
    if not (catalogue and rule.removed_in and "removed" in context.index.models) or rule.has_change:
        return None
    advice = _no_home(catalogue, names) if names else _IMPORT_EACH
    return f"{rule.message} {_literal(advice)}"


def rule_for_name(context: Context, module: str, name: str, *, as_value: bool) -> Rule | None:
    catalogue = _catalogue_for(context, module)
    if catalogue is None or (listing := catalogue.data.modules.get(module)) is None:
        return None
    export = catalogue.exports(module).get(name)
    history = export.history if export else Group(removed_in=listing.removed_in)
    target, model = context.project.versions(context.pack).target, context.index.models.get("removed")
    if target and model and _is_newer(catalogue, history, target):
        # The catalogue keeps only a name's last unbroken run, so an older one may have had it too.
        message = f"The catalogue has $name here only from {history.since}, which is newer than your target {target}."
        return _made(model, symbol=f"{module}#{name}", misuse=True, message=message)
    if history.is_current:
        return None
    removed_in = history.removed_in or (history.value_removed_in if as_value else None)
    return _name_rule(context.index, catalogue, module, name, removed_in, hosts_of(context))


def _is_newer(catalogue: Catalogue, history: Group, target: str) -> bool:
    """Whether a name came after the target. The catalogue's first release says nothing of when its names came."""
    since = history.since
    return since is not None and since != catalogue.data.releases[0] and is_older(target, since)


def home_of(index: PackIndex, module: str, name: str, removed_in: str | None, hosts: Hosts, rule: Rule) -> Home | None:
    """The best public export to use instead: never in a deprecated module if a live one will do."""
    catalogue = index.pack.catalogue
    assert catalogue is not None
    old, modules = catalogue.exports(module).get(name), catalogue.data.modules
    preferred = [*listed(rule.prefer), *(m for model in index.models.values() for m in listed(model.prefer))]
    is_value = old is not None and (not old.is_type or old.history.value_removed_in is not None)

    def is_too_new(since: str) -> bool:
        return is_older(hosts.floor, since) if hosts.floor else not (removed_in and is_older(since, removed_in))

    def rank(new: Export) -> tuple[object, ...]:
        return (
            _state(index, new.module, hosts),
            old is None or new.identity != old.identity,
            is_deprecated(index, new),
            is_too_new(new.history.since or catalogue.newest),
            new.name != name,
            preferred.index(new.module) if new.module in preferred else len(preferred),
            len(catalogue.exports(new.module)),
            new.symbol,
        )

    # An import that still loads is only worth moving to a module with a better future.
    worst = _GONE if removed_in else max(_state(index, module, hosts) - 1, _LIVE)
    options = [
        new
        for new in catalogue.live(name, old)
        if not (modules[new.module].private or new.module in hosts.lost or (is_value and new.is_type))
        and index.pack.offers(new.module)
        and _state(index, new.module, hosts) <= worst
        and new.symbol != f"{module}#{name}"
    ]
    if not options:
        return None
    best = min(options, key=rank)
    if _state(index, best.module, hosts) != _LIVE:
        return Home(best, f"{best.module} is on its way out too, but no other subpath has `{name}`.")
    if old is None or best.identity != old.identity:
        return Home(
            best, f"Only the name is known to be the same: `{name}` in {best.module} may be declared otherwise."
        )
    return Home(best, None)


def private_home(catalogue: Catalogue, name: str) -> str | None:
    """A subpath that has the name but no declarations: worth a mention, never a fix."""
    modules = (found.module for found in catalogue.live(name, None))
    return next((module for module in modules if catalogue.data.modules[module].private), None)


def is_deprecated(index: PackIndex, export: Export) -> bool:
    routes = (route.member(export.name) for route in index.module_routes(export.module))
    rules = (rule for route in routes for rule in index.rules_for(route))
    return export.history.deprecated is not None or any(rule.arg is None and not rule.misuse for rule in rules)


@lru_cache(maxsize=4096)
def _name_rule(
    index: PackIndex, catalogue: Catalogue, module: str, name: str, removed_in: str | None, hosts: Hosts
) -> Rule | None:
    export, written = catalogue.exports(module).get(name), _written_rule(index, module)
    history = export.history if export else Group()
    if removed_in is None:
        model = index.models.get("deprecated")
        # What is said of the whole module stands for its names.
        if model is None or written or history.deprecated is None:
            return None
        message = f"$name: {_literal(history.deprecated)}" if history.deprecated else model.message
        return _made(model, symbol=f"{module}#{name}", removed_after=history.removed_after, message=message)
    model = written if written and written.removed_in == removed_in else index.models.get("removed")
    if model is None or (model is written and model.has_change):
        return None
    last_day = model.removed_after or history.removed_after
    rule = _made(model, symbol=f"{module}#{name}", removed_in=removed_in, removed_after=last_day)
    if home := home_of(index, module, name, removed_in, hosts, model):
        new = home.export
        message = f"Import $name from {new.module}." if new.name == name else f"Use $new from {new.module}."
        if _state(index, new.module, hosts) != _LIVE:
            message += " That subpath is on its way out too."
        elif is_deprecated(index, new):
            message += " It is deprecated there too."
        grade = "review" if home.doubt else model.fix
        needs, risk = new.history.since, home.doubt or model.risk
        return replace(rule, rename=new.symbol, needs=needs, fix=grade, risk=risk, message=message)
    if advised := index.homeless.get(name):
        message = f"{advised.message} {_private_mention(catalogue, name)}"
        return _made(advised, symbol=rule.symbol, removed_in=removed_in, removed_after=last_day, message=message)
    advice = _advice(index, catalogue, name, history)
    # With nothing to add, the module's own finding speaks for all the names that went with it.
    if not advice and removed_in == catalogue.data.modules[module].removed_in:
        return None
    return replace(rule, message=f"{_no_home(catalogue, ['$name'])} {advice}")


def _no_home(catalogue: Catalogue, names: list[str]) -> str:
    *others, last = names
    subject, them = (f"{', '.join(others)} and {last} have", "them") if others else (f"{last} has", "it")
    return f"{subject} no new home: no public subpath of {catalogue.newest} exports {them}."


def _advice(index: PackIndex, catalogue: Catalogue, name: str, history: Group) -> str:
    """What is known about a name with no new home, best first."""
    for rule in index.by_name.get(name, ()):
        for symbol in listed(rule.symbol):
            if symbol.endswith(f"#{name}") and rule.removed_in and rule.arg is None and not rule.misuse:
                return Template(rule.message).safe_substitute(new=last_name(rule.renamed(symbol) or ""))
    if private := private_home(catalogue, name):
        return f"{private} does, but has no declarations."
    return f"Its last tag said: {_literal(history.deprecated)}" if history.deprecated else ""


def _private_mention(catalogue: Catalogue, name: str) -> str:
    private = private_home(catalogue, name)
    return f"No public subpath exports it. {private} does, but has no declarations." if private else ""


def _made(model: Rule, **keys: Any) -> Rule:
    return replace(model, **{"catalogue": None, "module": None, **keys})


def _literal(text: str) -> str:
    """A message is a template."""
    return text.replace("$", "$$")


def _catalogue_for(context: Context, module: str) -> Catalogue | None:
    catalogue = context.pack.catalogue
    return catalogue if catalogue and context.index.has_module(module) and catalogue.covers(module) else None


def _written_rule(index: PackIndex, module: str) -> Rule | None:
    rules = index.rules_for(module_route(module, index.pack.language))
    return next((rule for rule in rules if rule.module and not rule.misuse), None)


def _state(index: PackIndex, module: str, hosts: Hosts) -> int:
    rule = _written_rule(index, module)
    return _GONE if module in hosts.lost or (rule and rule.is_gone) else _DEPRECATED if rule else _LIVE
