"""Finds the files that load a module, without parsing the others."""

from collections.abc import Iterator

from tree_sitter import Node

from lastcall.fixes.chains.blockers import BY_HAND, BlockedError
from lastcall.packs.ruleset import PackIndex
from lastcall.project.facts import Project, Unread
from lastcall.syntax.source import Source
from lastcall.syntax.typescript import loading
from lastcall.syntax.typescript.loading import Taken

_UNRESOLVED = "may be called through an import that cannot be resolved"


class ImporterSearch:
    def __init__(self, index: PackIndex, project: Project) -> None:
        self._index = index
        self._project = project

    def of(self, module: Source, at: Node, name: str | None) -> list[tuple[Source, Taken]]:
        """What each file takes from `module`. Raises if the export `name`, made `at` that node, has other users."""
        if why := self._outside_users(module):
            raise BlockedError(why, module, at, "exported", BY_HAND)
        found: list[tuple[Source, Taken]] = []
        for source in self._project.possible_importers(self._index.pack, module):
            is_unclear = False
            for taken in self._loads(source, module):
                found += [(source, each) for each in taken or ()]
                is_unclear = is_unclear or taken is None
            if source is not module and name and source.has_word(name):
                self._check_mentions(source, module, name, is_unclear)
        if not found:
            why = "is exported from a file that the plugin never imports, so its callers are elsewhere"
            raise BlockedError(why, module, at, "exported", BY_HAND)
        return found

    def _outside_users(self, module: Source) -> str | None:
        pack, project = self._index.pack, self._project
        if not pack.spec.marker or project.kind(pack) != "plugin":
            return "is exported, and no manifest marks the folder in which to look for its callers"
        package = project.manifest(pack, loading.PACKAGE_FILE)
        entries = pack.spec.entries
        listing = project.manifest(pack, entries.file) if entries else None
        names_entries = entries is not None and listing is not None and any(map(listing.get, entries.keys))
        is_entry = project.is_entry(pack, module) == "proven" and (names_entries or module.path.stem == "index")
        if is_entry or (package and loading.is_offered(package, module.path)):
            return "is exported by the package, so other packages may call it"
        return None

    def _loads(self, source: Source, module: Source) -> Iterator[list[Taken] | None]:
        """None stands for a load that cannot be followed, and may be of `module`."""
        for specifier, span in loading.specifiers(source):
            is_relative, is_alike = specifier.startswith("."), loading.may_name(specifier, module.path)
            if not is_relative and self._index.has_module(specifier):
                continue
            found = self._project.module(source, specifier)
            if is_relative and not is_alike and found is not module:
                continue
            if found is module and source.is_broken(span):
                why = "may be imported in code that does not parse"
                raise BlockedError(why, source, source.node_at(span), "imported", "")
            if found is module:
                yield loading.taken(source, span)
            elif found is Unread.OWN or (found is Unread.PACKAGE and self._may_be_own(specifier, is_alike)):
                if is_alike and not is_relative and loading.taken(source, span):
                    raise BlockedError(_UNRESOLVED, source, source.node_at(span), "imported", BY_HAND)
                yield None

    def _may_be_own(self, specifier: str, is_alike: bool) -> bool:
        """A bundler's alias, or the package's own name, looks like a dependency."""
        package = self._project.manifest(self._index.pack, loading.PACKAGE_FILE)
        own, others = loading.package_names(package) if package else ("", [])
        folder = f"{specifier}/"
        is_dependency = folder.startswith(("node:", *(f"{name}/" for name in others)))
        return folder.startswith(f"{own}/") or (is_alike and "/" in specifier and not is_dependency)

    def _check_mentions(self, source: Source, module: Source, name: str, is_unclear: bool) -> None:
        if source.path.parent == module.path.parent and source.path.name.startswith(f"{module.path.stem}.d."):
            node = next(source.occurrences(name), source.root)
            raise BlockedError("has its type declared elsewhere", source, node, "declared", BY_HAND)
        if is_unclear or next(loading.computed_loads(source), None):
            for node in loading.member_mentions(source, name):
                if not self._is_plain_import(source, node):
                    raise BlockedError(_UNRESOLVED, source, node, "a possible caller", BY_HAND)

    def _is_plain_import(self, source: Source, node: Node) -> bool:
        reference = source.reference(node)
        specifier = reference.item.statement.module if reference and reference.item else None
        return specifier is not None and isinstance(self._project.module(source, specifier), Source)
