"""The snapshot that all analysis reads: open buffers over what was last seen on the disk."""

import os
from collections import OrderedDict
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from weakref import WeakValueDictionary

from lastcall.model import LastcallError
from lastcall.project import stamps
from lastcall.project.code_tree import CodeTree
from lastcall.project.disk import read_text
from lastcall.project.search import Search, is_search, search_named
from lastcall.project.stamps import Stamps, content_stamp, file_stamp, listing_stamp, tree_stamp
from lastcall.syntax import language_of, open_document
from lastcall.syntax.document import Document
from lastcall.syntax.manifest.base import Manifest
from lastcall.text import Text

# A syntax tree takes some thirty times the size of its text.
_CACHED_BYTES = 3 * 1024 * 1024

_layouts = count(1)


class Disk:
    """Gives each file's stamp and each folder's listing as first seen, until `refresh`. Threads may share it."""

    def __init__(self) -> None:
        self._files: Stamps = {}
        self._folders: dict[Path, tuple[str, frozenset[str]]] = {}
        self._chains: dict[Path, list[Path]] = {}
        self._trees: dict[Path, CodeTree] = {}
        self._newly_read: set[str] = set()

    def names(self, folder: Path) -> frozenset[str]:
        known = self._folders.get(folder)
        if known is None:
            known = self._folders[folder] = (file_stamp(folder), _listed(folder))
            self._newly_read.add(f"{folder}{os.sep}")
        return known[1]

    def note_read(self, path: Path) -> None:
        """For a file that is read some other way, but must be watched like the rest."""
        self._newly_read.add(str(path))
        self.stamp(str(path))

    def text(self, path: Path) -> Text:
        self.note_read(path)
        return read_text(path)

    def tree(self, root: Path) -> CodeTree:
        if root not in self._trees:
            self._trees[root] = CodeTree(root)
        return self._trees[root]

    def folders(self, folder: Path) -> list[Path]:
        """`folder` and those above it, up to the top of its repository or installed package."""
        found = self._chains.get(folder)
        if found is None:
            found = []
            for candidate in (folder, *folder.parents):
                if not folder.is_absolute() or candidate.name in ("node_modules", "site-packages"):
                    break
                found.append(candidate)
                if ".git" in self.names(candidate):
                    break
            self._chains[folder] = found
        return found

    def stamp(self, name: str) -> str:
        if (stamp := self._files.get(name)) is not None:
            return stamp
        if name.endswith(os.sep):
            return listing_stamp(self.names(Path(name)))
        return self._files.setdefault(name, file_stamp(name))

    def take_newly_read(self) -> set[str]:
        """The names of the files and folders that were read since the last call."""
        taken, self._newly_read = self._newly_read, set()
        return taken

    def refresh(self) -> set[Path]:
        """Forget the files and folders that changed, and name them."""
        for tree in self._trees.values():
            tree.expire()
        changed = set()
        for name, stamp in self._files.copy().items():
            if file_stamp(name) != stamp:
                del self._files[name]
                changed.add(Path(name))
        for folder, (stamp, names) in self._folders.copy().items():
            if file_stamp(folder) != stamp:
                del self._folders[folder]
                self._chains = {}
                # Saving through a temporary file touches the folder and changes nothing in its listing.
                if listing_stamp(names) != listing_stamp(self.names(folder)):
                    changed.add(folder)
        return changed


class _SavedDocuments:
    """Keeps the documents that are in use, and the most recent others. It is for one thread."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._alive: WeakValueDictionary[tuple[Path, str], Document] = WeakValueDictionary()
        self._recent: OrderedDict[Document, None] = OrderedDict()
        self._size = 0

    def get(self, path: Path) -> Document | None:
        key = (path, self._disk.stamp(str(path)))
        document = self._alive.get(key) or open_document(path, self._disk.text(path))
        if document is None:
            return None
        if document not in self._recent:
            while self._size > _CACHED_BYTES:
                self._size -= len(self._recent.popitem(last=False)[0].text.data)
            self._alive[key], self._recent[document] = document, None
            self._size += len(document.text.data)
        self._recent.move_to_end(document)
        return document


class Files:
    def __init__(self, disk: Disk | None = None, buffers: dict[Path, Document] | None = None) -> None:
        self.disk = disk or Disk()
        self.buffers = buffers or {}
        self.layout = "0"
        self.today = ""
        self._saved = _SavedDocuments(self.disk)

    def fork(self) -> "Files":
        """A copy whose buffers can change without effect on this one."""
        copy = Files(self.disk, dict(self.buffers))
        copy.layout, copy.today, copy._saved = self.layout, self.today, self._saved
        return copy

    def note_layout_change(self) -> None:
        self.layout = str(next(_layouts))

    def stamp(self, name: str) -> str:
        if name == stamps.LAYOUT:
            return self.layout
        if name.startswith(stamps.END_OF):
            return str(self.today > name.removeprefix(stamps.END_OF))
        if is_search(name):
            search = search_named(name)
            return content_stamp(os.fsencode(self._code_stamp(search.root, self.found(search))))
        if name.endswith(stamps.TREE_SUFFIX):
            root = Path(name).parent
            unsaved = (path for path in self.buffers if language_of(path) and path.is_relative_to(root))
            return self._code_stamp(root, [*self.disk.tree(root).files(), *unsaved])
        buffer = self.buffers.get(Path(name)) if self.buffers else None
        return buffer.stamp if buffer else self.disk.stamp(name)

    def stamps(self, names: Iterable[str]) -> Stamps:
        return {name: self.stamp(name) for name in names}

    def found(self, search: Search) -> list[Path]:
        """As the files are saved or open."""
        buffers = dict(self.buffers)
        saved = self.disk.tree(search.root).holding(search.language, search.needles)
        unsaved = (path for path, document in buffers.items() if search.finds(path, document))
        return sorted([*(path for path in saved if path not in buffers), *unsaved], key=str)

    def _code_stamp(self, root: Path, paths: list[Path]) -> str:
        saved, buffers = self.disk.tree(root).files(), self.buffers
        return tree_stamp({path: buffers[path].stamp if path in buffers else saved.get(path, "") for path in paths})

    def exists(self, path: Path) -> bool:
        return path in self.buffers or path.name in self.disk.names(path.parent)

    def text(self, path: Path) -> Text:
        return self.buffers[path].text if path in self.buffers else self.disk.text(path)

    def document(self, path: Path) -> Document | None:
        """None for a kind of file that Lastcall does not read. Raises if it cannot be read."""
        return self.buffers.get(path) or self._saved.get(path)

    def optional(self, path: Path) -> Document | None:
        """A file that only adds evidence: without it, less is known."""
        try:
            return self.document(path) if self.exists(path) else None
        except LastcallError:
            return None

    def manifest(self, path: Path) -> Manifest | None:
        document = self.optional(path)
        try:
            return document if isinstance(document, Manifest) and document.top else None
        except LastcallError:
            return None

    def folders(self, folder: Path) -> list[Path]:
        return self.disk.folders(folder)

    def nearest(self, folder: Path, *names: str) -> Path | None:
        candidates = (above / name for above in self.folders(folder) for name in names)
        return next(filter(self.exists, candidates), None)


def _listed(folder: Path) -> frozenset[str]:
    try:
        return frozenset(os.listdir(folder))  # noqa: PTH208
    except (OSError, ValueError):
        return frozenset()
