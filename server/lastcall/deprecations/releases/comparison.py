"""Judges one use against the target release beside the current one, or against the installed release alone."""

import re
from pathlib import Path

from msgspec.structs import replace

from lastcall.deprecations import sentences
from lastcall.deprecations.notice import Notice, Use
from lastcall.deprecations.releases.arguments import broken_call, raised_removal, uncallable_module
from lastcall.deprecations.releases.breakage import Breakage, Reading
from lastcall.deprecations.releases.names import missing_name
from lastcall.deprecations.releases.release import ReadRelease
from lastcall.deprecations.releases.subclasses import new_abstract_members
from lastcall.model import Language
from lastcall.routes import Route
from lastcall.semantic.lookup.gaps import NOT_INSTALLED
from lastcall.semantic.lookup.modules import LoadedImport, Module, is_python_file
from lastcall.semantic.lookup.presence import Absent, Found, Unknown, packages_above, presence

# Node's own modules. It never loads an installed package of such a name, and its versions are a pack's matter.
_NODE_MODULE = re.compile(
    r"node:.*|(?:assert|buffer|console|constants|crypto|dns|domain|events|fs|https?|module|net|os|path|process|punycode"
    r"|querystring|readline|stream|string_decoder|sys|timers|tls|tty|url|util|vm|zlib)(?:/\w+)?"
)


class UseComparison:
    def __init__(self, current: ReadRelease, target: ReadRelease | None) -> None:
        self._current = current
        self._target = target
        self._loading: dict[Module, tuple[Notice, ...]] = {}

    def notices(self, importer: Path, use: Use) -> tuple[Notice, ...]:
        """What breaks, or else what warns in the target alone."""
        old = _reading(self._current, importer, use)
        if not old.is_python and _NODE_MODULE.fullmatch(use.route.start):
            return ()
        new = _reading(self._target, importer, use) if self._target else None
        if new and self._has_lost_module(old, new):
            new = new._replace(presence=Absent((), new.specifier))
        found = _breakages(old, new) if new else _breakages(None, old)
        if found:
            return tuple(self._notice(each, self._causing_version(old, each)) for each in found)
        return self._failed_loading(new or old) or (self._new_warnings(old, new) if new else ())

    def with_true_deadline(self, notice: Notice, importer: Path, use: Use) -> Notice:
        """The current release's notice, without a removal that the target shows to have been put off."""
        version = self._target_version(notice.package)
        language: Language = "python" if is_python_file(importer) else "typescript"
        if not (self._target and version and notice.removed_in) or notice.is_removal_ahead(version, language):
            return notice
        new = _reading(self._target, importer, use)
        if not isinstance(new.presence, Found) or any(each.is_broken for each in self.notices(importer, use)):
            return notice
        later = next((each for each in new.notices() if each.argument == notice.argument), None)
        if later is None and not notice.is_whole:
            return notice
        is_ahead = later is not None and later.is_removal_ahead(version, language)
        return replace(notice, removed_in=later.removed_in if later and is_ahead else None)

    def _target_version(self, package: str) -> str | None:
        """The package's version in the target, if that is another than the current one."""
        if self._target is None:
            return None
        version = self._target.modules.packages.version(package)
        return version if version != self._current.modules.packages.version(package) else None

    def _causing_version(self, old: Reading, found: Breakage) -> str | None:
        """The target's version, unless the use is broken already and so the upgrade is not the cause."""
        version = self._target_version(found.module.package) or _other_copy(old, found.module)
        if version and isinstance(old.presence, Found):
            refused = broken_call(None, old) if old.use.action == "call" else ()
            return None if any(each.text == found.text for each in refused) else version
        return None if version and missing_name(None, old) else version

    def _has_lost_module(self, old: Reading, new: Reading) -> bool:
        """Whether a module is missing with nothing above it, although its package is among the targets."""
        specifier, steps = old.specifier, old.use.route.steps
        if len(steps) > 1 or not isinstance(new.presence, Unknown) or new.presence.reason != NOT_INSTALLED:
            return False
        then, now = old.module(specifier), new.module(specifier)
        # Declarations that came from another package, as from `@types`, may only be missing.
        is_own_module = then and (old.is_python or specifier.startswith(f"{then.package}/"))
        return bool(then and is_own_module and not now and self._target_version(then.package))

    def _notice(self, found: Breakage, target: str | None) -> Notice:
        return Notice(
            package=found.module.package,
            name=found.name,
            text=found.text,
            path=found.module.path,
            line=found.line,
            is_broken=not found.is_warning,
            target=target,
            argument=found.argument,
            is_whole=found.is_whole,
        )

    def _new_warnings(self, old: Reading, new: Reading) -> tuple[Notice, ...]:
        homes = [each.home for each in new.symbols] + [hop.scope.module for each in new.symbols for hop in each.hops]
        copies = {each.package: _other_copy(old, each) for each in homes[:1] if each}

        def version_of(package: str) -> str | None:
            return self._target_version(package) or copies.get(package)

        may_differ = not homes or any(each and version_of(each.package) for each in homes)
        if new.use.action == "override" or not may_differ:
            return ()
        found = [each for each in new.notices() if version_of(each.package)]
        known = {each.argument for each in old.notices()} if found else set()
        language: Language = "python" if new.is_python else "typescript"
        added = []
        for notice in (each for each in found if each.argument not in known):
            version = version_of(notice.package)
            removed_in = notice.removed_in if notice.is_removal_ahead(version, language) else None
            added.append(replace(notice, target=version, removed_in=removed_in))
        return tuple(added)

    def _failed_loading(self, reading: Reading) -> tuple[Notice, ...]:
        """The notice on the import of a module that cannot be loaded."""
        specifier, steps = reading.specifier, reading.use.route.steps
        module = reading.symbols[0].home if reading.symbols and not steps else None
        if module is None or module.is_own:
            return ()
        if not reading.is_python:
            return self._refused_require(reading, module) if "require" in dict(reading.use.keywords) else ()
        for each in filter(None, map(reading.module, [*packages_above(specifier), specifier])):
            if (error := (each.source or each).summary.load_error) is not None:
                text = f"Importing `{each.name}` raises an error. {sentences.plain(error)}".strip()
                return (self._notice(Breakage(each, 1, each.name, text), self._target_version(each.package)),)
            if each not in self._loading:
                imports = reading.release.modules.packages.loaded_imports(each)
                failures = (self._failed_import(reading, each, one) for one in imports)
                self._loading[each] = next(filter(None, failures), ())
            if self._loading[each]:
                return self._loading[each]
        return ()

    def _refused_require(self, reading: Reading, module: Module) -> tuple[Notice, ...]:
        both = (self._current.modules.packages, reading.release.modules.packages)
        then, now = (each.refusal(reading.importer, reading.name, is_require=True) for each in both)
        if then or now != "ESM only":
            return ()
        text = f"`{reading.name}` is only an ES module: `require` fails, or from Node 22.12 gives its namespace."
        found = Breakage(module, 1, reading.name, text, is_whole=False)
        return (self._notice(found, self._target_version(module.package)),)

    def _failed_import(self, reading: Reading, module: Module, loaded: LoadedImport) -> tuple[Notice, ...]:
        use = Use(Route(loaded.specifier).member(loaded.name) if loaded.name else Route(loaded.specifier), "import")
        new = _reading(reading.release, loaded.path, use)
        if isinstance(new.presence, Found):
            return ()
        old = _reading(self._current, loaded.path, use) if self._target else None
        found = missing_name(old, new)
        # The import was found in the text, which may be that of a docstring.
        links = reading.release.modules.packages.summary(loaded.path).imports.values() if found else ()
        if found is None or not any(link.module == loaded.specifier and link.name == loaded.name for link in links):
            return ()
        packages = reading.release.modules.packages
        user, used = (
            f"{name} {packages.version(name) or ''}".strip() for name in (module.package, found.module.package)
        )
        imported = f"{loaded.specifier}.{loaded.name}".rstrip(".")
        text = f"{user} cannot be imported: it imports `{imported}`, which {used} lacks."
        notice = self._notice(found._replace(text=text, is_whole=False), self._target_version(found.module.package))
        return (replace(notice, path=loaded.path, line=loaded.line),)


def _reading(release: ReadRelease, importer: Path, use: Use) -> Reading:
    return Reading(release, importer, use, presence(release.lookup, importer, use.route))


def _other_copy(old: Reading, module: Module) -> str | None:
    """The version that holds `module`, if the use was in another before. `@types` and nested packages move so."""
    before = old.symbols[0].home if old.symbols else None
    is_other = before is not None and before.package == module.package and before.version != module.version
    return module.version if is_other else None


def _breakages(old: Reading | None, new: Reading) -> list[Breakage]:
    action = new.use.action
    found = missing_name(old, new)
    if not found and action == "call" and old:
        found = uncallable_module(old, new)
    if not found and action == "call" and (refused := list(broken_call(old, new))):
        return refused
    if not found and action == "subclass" and old:
        found = new_abstract_members(old, new)
    if not found and action in ("call", "read", "decorate") and new.is_python:
        found = raised_removal(new)
    return [found] if found else []
