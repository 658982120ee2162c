"""Finds the project's files that hold a text, for a fix that must know who else depends on a name."""

from pathlib import Path

from lastcall.model import Language
from lastcall.project.code_tree import Needle, holds
from lastcall.project.files import Files
from lastcall.syntax import language_of


class TextSearch:
    def __init__(self, files: Files, root: Path) -> None:
        self._files = files
        self._root = root

    def holding(self, language: Language, *needles: Needle) -> list[Path]:
        """The files that hold all of the needles, as saved or as open."""
        buffers = dict(self._files.buffers)
        found = [path for path in self._files.disk.tree(self._root).holding(language, needles) if path not in buffers]
        for path, document in buffers.items():
            is_found = all(holds(document.text.data, needle) for needle in needles)
            if is_found and language_of(path) == language and path.is_relative_to(self._root):
                found.append(path)
        return sorted(found)
