"""Tells whether a dependency came from somewhere other than the user's index, which must then not be asked for it."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from lastcall.model import Language
from lastcall.project.environment import Environment
from lastcall.project.environment.reading import (
    Table,
    json_of,
    string,
    strings,
    table,
    tables,
    text_of,
    toml_of,
    yaml_of,
)
from lastcall.project.environment.site_packages import normalised
from lastcall.workspace.upgrades.index_settings import npmrc
from lastcall.workspace.upgrades.metadata import metadata_folder

# Stands for every origin that is no index.
_DIRECT = "direct"
_DIRECT_KEYS = frozenset(
    {"git", "path", "url", "file", "directory", "editable", "virtual", "workspace", "vcs", "archive"}
)
_INDEX_OPTION = re.compile(r"^\s*(?:-i|--index-url|--extra-index-url|-f|--find-links)[\s=]+(\S+)", re.MULTILINE)


class Origins:
    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._files = environment.files
        self._toml = cache(lambda path: toml_of(self._files, path))
        self._json = cache(lambda path: json_of(self._files, path))

    def objection(
        self, folder: Path, name: str, language: Language, serves: Callable[[str], bool], is_index_chosen: bool
    ) -> str | None:
        """Returns why the package is left out, as a sentence, or None if the index may be asked for it.

        An index that is chosen on the command line settles the doubt where a project merely lists others.
        """
        if language == "python":
            known, possible = list(self._of_python(folder, name)), self._python_indexes(folder)
        else:
            known, possible = list(self._of_npm(folder, name)), self._npm_registries(folder, name)
        flag = "--index-url" if language == "python" else "--registry"
        if _DIRECT in known:
            return "It comes from a path, git, an address or a workspace, so it was left out."
        if not all(map(serves, known)):
            return f"It comes from another index, so it was left out. Name that index with {flag}."
        if not (known or is_index_chosen or all(map(serves, possible))):
            return f"It may come from the project's own index, so it was left out. Name the index to ask with {flag}."
        return None

    def _of_python(self, folder: Path, name: str) -> Iterator[str]:
        installed = self._environment.installed(folder, name, "python")
        metadata = metadata_folder(self._files, installed) if installed else None
        if metadata and self._files.exists(metadata / "direct_url.json"):
            yield _DIRECT
        spelled = "[-_.]+".join(map(re.escape, name.split("-")))
        by_address = re.compile(rf"(?<![\w.-]){spelled}\s*(\[[^\]\n]*\])?\s*@\s*\S|#egg={spelled}(?![\w.-])", re.I)
        for each in self._environment.dependencies.requirements(folder, name, "python"):
            if by_address.search(str(each.document.text)):
                yield _DIRECT
        for above in self._files.folders(folder):
            yield from self._in_manifests(above, name)
            for lock in sorted(self._files.disk.names(above)):
                if re.fullmatch(r"(uv|poetry|pdm)\.lock|pylock(\..+)?\.toml", lock):
                    data = self._toml(above / lock)
                    for package in tables(data.get("package")) + tables(data.get("packages")):
                        if normalised(str(package.get("name"))) == name:
                            yield from _locked_origin(package)

    def _in_manifests(self, folder: Path, name: str) -> Iterator[str]:
        tools, pipfile = table(self._toml(folder / "pyproject.toml"), "tool"), self._toml(folder / "Pipfile")
        poetry = table(tools, "poetry")
        groups = [table(tools, "uv", "sources"), table(pipfile, "packages"), table(pipfile, "dev-packages")]
        groups += [table(each, "dependencies") for each in (poetry, *table(poetry, "group").values())]
        urls = {each.get("name"): str(each.get("url")) for each in self._index_tables(folder) if "url" in each}
        for entry in (value for group in groups for key, value in group.items() if normalised(key) == name):
            for source in tables([entry]) or tables(entry):
                if not _DIRECT_KEYS.isdisjoint(source):
                    yield _DIRECT
                elif url := urls.get(string(source.get("index")) or string(source.get("source")) or ""):
                    yield url

    def _index_tables(self, folder: Path) -> list[Table]:
        tools = table(self._toml(folder / "pyproject.toml"), "tool")
        found = tables(self._toml(folder / "Pipfile").get("source"))
        found += tables(table(tools, "poetry").get("source")) + tables(table(tools, "pdm").get("source"))
        for uv in (table(tools, "uv"), self._toml(folder / "uv.toml")):
            found += tables(uv.get("index"))
            found += [{"url": url} for key in ("index-url", "extra-index-url") for url in strings(uv.get(key))]
        return found

    def _python_indexes(self, folder: Path) -> Iterator[str]:
        for above in self._files.folders(folder):
            for each in self._index_tables(above):
                if not (each.get("explicit") or each.get("priority") == "explicit"):
                    yield from strings(each.get("url"))
            declared = self._environment.dependencies.declared_in(above, "python").values()
            for document in {each.document.path: each.document for own in declared for each in own}.values():
                yield from _INDEX_OPTION.findall(str(document.text))

    def _of_npm(self, folder: Path, name: str) -> Iterator[str]:
        installed = self._environment.installed(folder, name, "typescript")
        if installed and ("node_modules" not in installed.root.parts or installed.name != name):
            yield _DIRECT
        for each in self._environment.dependencies.requirements(folder, name, "typescript"):
            # As in `workspace:*`, `npm:other@1`, `user/repository` and `./local.tgz`.
            if re.search(r"[:/]|\.tgz$", each.range) and not each.range.startswith("catalog:"):
                yield _DIRECT
        for above in self._files.folders(folder):
            entry = table(self._json(above / "package-lock.json"), "packages", f"node_modules/{name}")
            for url in strings(entry.get("resolved")):
                yield url if url.startswith("http") and not entry.get("link") else _DIRECT
            if name.startswith("@"):
                yield from strings(self._npmrc(above).get(f"{name.partition('/')[0]}:registry"))

    def _npm_registries(self, folder: Path, name: str) -> Iterator[str]:
        for above in self._files.folders(folder):
            yarn = yaml_of(self._files, above / ".yarnrc.yml")
            scope = table(yarn, "npmScopes", name.partition("/")[0].removeprefix("@"))
            yield from strings([self._npmrc(above).get("registry"), (yarn | scope).get("npmRegistryServer")])

    def _npmrc(self, folder: Path) -> dict[str, str]:
        return {} if folder == Path.home() else npmrc(text_of(self._files, folder / ".npmrc"))


def _locked_origin(package: Table) -> Iterator[str]:
    """uv and Poetry have a `source` table. PDM and pylock.toml put the same keys in the entry itself."""
    source = table(package, "source") or package
    if source.get("type") == "legacy":
        yield from strings(source.get("url"))
    elif index := string(source.get("registry")) or string(source.get("index")):
        yield index if index.startswith("http") else _DIRECT
    elif not _DIRECT_KEYS.isdisjoint(source):
        yield _DIRECT
