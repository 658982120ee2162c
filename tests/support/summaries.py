"""A reader over a few files in memory."""

import posixpath
from pathlib import Path

from lastcall.semantic.lookup.modules import Module
from lastcall.syntax import open_document
from lastcall.syntax.python import summarise as python
from lastcall.syntax.typescript import summarise as typescript
from lastcall.text import Text

ENDINGS = ("", ".d.ts", ".ts", ".js", "/index.d.ts", "/index.js", ".pyi", ".py", "/__init__.py")


class Files:
    """Modules by their paths, such as `shop/index.d.ts` or `shop/__init__.py`. `read` lists those summarised."""

    def __init__(self, texts):
        self.texts = texts
        self.read = {}

    def find(self, importer, specifier):
        folder = importer.parent.as_posix()
        if not specifier:
            stem = importer.as_posix()
        elif importer.suffix in (".py", ".pyi"):
            name = specifier.lstrip(".")
            dots = len(specifier) - len(name)
            stem = posixpath.join(folder if dots else "", "../" * (dots - 1), name.replace(".", "/"))
        else:
            stem = posixpath.join(folder if specifier.startswith(".") else "", specifier)
        paths = (posixpath.normpath(stem) + ending for ending in ENDINGS)
        return next((self._module(path) for path in paths if path in self.texts), None)

    def _module(self, name):
        if name not in self.read:
            path = Path(name)
            language = python if path.suffix in (".py", ".pyi") else typescript
            summary = language.summarise(open_document(path, Text.of(self.texts[name])))
            dotted = name.partition(".")[0].removesuffix("/__init__").replace("/", ".")
            self.read[name] = Module(path, summary, path.parts[0], dotted)
        return self.read[name]
