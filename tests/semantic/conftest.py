import json

import pytest

from lastcall.project.environment import Environment
from lastcall.project.files import Files


class Tree:
    """Files on disk, and an environment over them that speaks in relative paths."""

    def __init__(self, project):
        self.root = project.root
        self._project = project
        self.environment = Environment(Files())

    def write(self, files):
        """A dictionary is written as JSON, and a list of names as empty files."""
        for name, content in (files if isinstance(files, dict) else dict.fromkeys(files, "")).items():
            self._project.write(name, json.dumps(content) if isinstance(content, dict) else content)
        return self

    def link(self, name, target):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).symlink_to(self.root / target)
        return self

    def refresh(self):
        self.environment.refresh(self.environment.files.disk.refresh())

    def module(self, importer, specifier):
        return self.shown(self.environment.module(self.root / importer, specifier, language_of(importer)))

    def library(self, importer, specifier):
        found = self.environment.library(self.root / importer, specifier, language_of(importer), self.root)
        return found and tuple(map(self.shown, found))

    def owner(self, name):
        package = self.environment.owner(self.root / name, language_of(name), self.root)
        return package and (package.name, package.version, self.shown(package.root))

    def importers(self, name):
        return [self.shown(path) for path in self.environment.importers(self.root, self.root / name, language_of(name))]

    def shown(self, path):
        return path.relative_to(self.root).as_posix() if hasattr(path, "parts") else path


def language_of(name):
    return "python" if name.endswith((".py", ".pyi")) else "typescript"


@pytest.fixture
def tree(project, monkeypatch):
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)
    return Tree(project)
