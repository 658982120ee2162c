"""A search of the project's code for some texts, as when a fix must know who else depends on a name."""

import ast
import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from lastcall.model import Language
from lastcall.syntax import language_of
from lastcall.syntax.document import Document
from lastcall.text import encode

Needle = str | re.Pattern[bytes]

_PREFIX = "<search>"


class Search(NamedTuple):
    """For the files under `root` that hold all of the needles. A pattern's flags must be written in it."""

    root: Path
    language: Language
    needles: tuple[Needle, ...] = ()

    @property
    def name(self) -> str:
        """The name of its stamp."""
        needles = [each if isinstance(each, str) else each.pattern for each in self.needles]
        return _PREFIX + repr((str(self.root), self.language, needles))

    def finds(self, path: Path, content: bytes | Document) -> bool:
        is_found = language_of(path) == self.language and all(holds(content, each) for each in self.needles)
        return is_found and path.is_relative_to(self.root)


def is_search(name: str) -> bool:
    return name.startswith(_PREFIX)


@lru_cache(maxsize=4096)
def search_named(name: str) -> Search:
    root, language, needles = ast.literal_eval(name.removeprefix(_PREFIX))
    return Search(Path(root), language, tuple(each if isinstance(each, str) else re.compile(each) for each in needles))


def holds(content: bytes | Document, needle: Needle) -> bool:
    if isinstance(content, Document):
        # Fixing a whole project puts each search to every changed file, again and again.
        if needle not in content.searched:
            content.searched[needle] = holds(content.text.data, needle)
        return content.searched[needle]
    return encode(needle) in content if isinstance(needle, str) else needle.search(content) is not None
