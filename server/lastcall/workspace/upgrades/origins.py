"""Tells whether a dependency came from somewhere other than the user's index, which must then not be asked for it."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

from lastcall.model import Language
from lastcall.project.environment import Environment
from lastcall.project.environment.inventory import dependency
from lastcall.project.environment.reading import Table, strings, table, tables, text_of, toml_of, yaml_of
from lastcall.workspace.upgrades.index_settings import npmrc

_ORIGINS = {"path": "a path", "git": "git", "url": "an address", "workspace": "the workspace", "alias": "an alias"}
_INDEX_OPTION = re.compile(r"^\s*(?:-i|--index-url|--extra-index-url|-f|--find-links)[\s=]+(\S+)", re.MULTILINE)


class OriginCheck:
    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._files = environment.files
        self._toml = cache(partial(toml_of, self._files))

    def objection(
        self, folder: Path, name: str, language: Language, serves: Callable[[str], bool], is_index_chosen: bool
    ) -> str | None:
        """Returns why the package is left out, as a sentence, or None if the index may be asked for it.

        An index that is chosen on the command line settles the doubt where a project merely lists others.
        """
        found = dependency(self._environment, folder, name, language)
        if found.origin != "index":
            return f"It comes from {_ORIGINS[found.origin]}, so it was left out."
        folders = self._files.folders(folder)
        if language == "python":
            urls = {each.get("name"): each.get("url") for above in folders for each in self._index_tables(above)}
            known = [
                url for url in strings(urls.get(found.registry) or found.registry or None) if url.lower() != "pypi"
            ]
            possible = [url for above in folders for url in self._python_indexes(above)]
        else:
            scopes = (self._npmrc(above).get(f"{name.partition('/')[0]}:registry") for above in folders)
            known = strings([found.registry, *scopes])
            possible = [url for above in folders for url in self._npm_registries(above, name)]
        flag = "--index-url" if language == "python" else "--registry"
        if not all(map(serves, known)):
            return f"It comes from another index, so it was left out. Name that index with {flag}."
        if not (known or is_index_chosen or all(map(serves, possible))):
            return f"It may come from the project's own index, so it was left out. Name the index to ask with {flag}."
        return None

    def _index_tables(self, folder: Path) -> list[Table]:
        tools = table(self._toml(folder / "pyproject.toml"), "tool")
        found = tables(self._toml(folder / "Pipfile").get("source"))
        found += tables(table(tools, "poetry").get("source")) + tables(table(tools, "pdm").get("source"))
        for uv in (table(tools, "uv"), self._toml(folder / "uv.toml")):
            found += tables(uv.get("index"))
            found += [{"url": url} for key in ("index-url", "extra-index-url") for url in strings(uv.get(key))]
        return [{"name": "", **each} for each in found]

    def _python_indexes(self, folder: Path) -> Iterator[str]:
        for each in self._index_tables(folder):
            if not (each.get("explicit") or each.get("priority") == "explicit"):
                yield from strings(each.get("url"))
        declared = self._environment.dependencies.declared_in(folder, "python").values()
        for document in {each.document.path: each.document for own in declared for each in own}.values():
            yield from _INDEX_OPTION.findall(str(document.text))

    def _npm_registries(self, folder: Path, name: str) -> list[str]:
        yarn = yaml_of(self._files, folder / ".yarnrc.yml")
        scope = table(yarn, "npmScopes", name.partition("/")[0].removeprefix("@"))
        return strings([self._npmrc(folder).get("registry"), (yarn | scope).get("npmRegistryServer")])

    def _npmrc(self, folder: Path) -> dict[str, str]:
        return {} if folder == Path.home() else npmrc(text_of(self._files, folder / ".npmrc"))
