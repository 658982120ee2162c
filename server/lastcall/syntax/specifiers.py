"""The modules that a file may import, found in its bytes without parsing. A comment or a string may add more."""

import re
from collections.abc import Iterator

from lastcall.syntax.words import Searchable

_PYTHON_FROM = re.compile(rb"from(?:\s+|(?=\.))([\w.\x80-\xff]+)[\s\\]*\Z")
_PYTHON_NAMES = re.compile(rb"import\s*(\((?:#[^\r\n]*|[^)#])*|(?:\\(?:\r\n?|\n)|[^\r\n;#])*)")
_PYTHON_NAME = re.compile(rb"(?:^|,|\()(?:[\s\\]|#[^\r\n]*)*([\w.\x80-\xff]+)")
_PYTHON_LOADED = re.compile(rb"""\w+\(\s*["']([\w.]+)""")
_SCRIPT = re.compile(rb"""\w+\s*\(?\s*["'`]([^"'`\r\n]+)""")
_LONGEST_MODULE = 300


def python_specifiers(source: Searchable) -> Iterator[str]:
    """`from a import b` gives both `a` and `a.b`, since `b` may be a module."""
    data = source.text.data
    for offset in source.offsets("import"):
        listed = _PYTHON_NAMES.match(data, offset)
        names = [name.decode(errors="replace") for name in _PYTHON_NAME.findall(listed[1])] if listed else []
        # A module's own name may hold the word, as in `from app.from_csv import load`.
        origin = _PYTHON_FROM.search(data, max(offset - _LONGEST_MODULE, 0), offset)
        if origin is None:
            yield from names
            continue
        module = origin[1].decode(errors="replace")
        yield module
        yield from (module + name if module.endswith(".") else f"{module}.{name}" for name in names)
    for loader in filter(source.has_word, ("import_module", "__import__", "importorskip")):
        for offset in source.offsets(loader):
            if loaded := _PYTHON_LOADED.match(data, offset):
                yield loaded[1].decode()


def script_specifiers(source: Searchable) -> Iterator[str]:
    for keyword in filter(source.has_word, ("from", "import", "require")):
        for offset in source.offsets(keyword):
            if found := _SCRIPT.match(source.text.data, offset):
                yield found[1].decode(errors="replace")
