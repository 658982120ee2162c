"""Reads the requirements in setuptools' setup.cfg and setup.py, without running the script."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Iterator

from lastcall.project.environment.requirement_lines import (
    ANY_PACKAGE,
    RequirementsFiles,
    lines_of,
    parsed,
    python_requires,
    role_of_group,
    unread,
)
from lastcall.project.environment.runtimes import PYTHON
from lastcall.project.facts import Requirement, Role
from lastcall.syntax.document import Document
from lastcall.text import encode

_CFG_KEY = re.compile(r"([\w.-]+)\s*[=:]")
# The arguments of `setup` that hold bounds, each with what it bounds.
_ARGUMENTS = {"install_requires": ANY_PACKAGE, "python_requires": PYTHON}


def setup_cfg(document: Document, listed: RequirementsFiles) -> Iterator[Requirement]:
    for section, key, start, value in _cfg_values(document):
        if (section, key) == ("[options]", "python_requires"):
            yield python_requires(document, value, start)
        elif (section, key) == ("[options]", "install_requires") or section == "[options.extras_require]":
            role: Role = "runtime" if section == "[options]" else role_of_group(key)
            if value.lstrip().startswith("file:"):
                yield from listed.read(map(str.strip, value.partition(":")[2].split(",")), role)
            else:
                yield from parsed(document, value, start, role)


def _cfg_values(document: Document) -> Iterator[tuple[str, str, int, str]]:
    """Each line of a value, with its section, key and offset. `configparser` gives no offsets."""
    section = key = ""
    for start, line in lines_of(document):
        if line.startswith("["):
            section, key = line.strip(), ""
            continue
        if found := _CFG_KEY.match(line):
            key = found[1].lower().replace("-", "_")
            start, line = start + len(encode(found[0])), line[found.end() :]
        value = line.partition("#")[0]
        if value.strip() and not value.lstrip().startswith(";"):
            yield section, key, start, value


class SetupScript:
    """Follows literals, and variables that are assigned once. Whatever else an argument holds is unread."""

    def __init__(self, document: Document) -> None:
        self._document = document
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(str(document.text).removeprefix("\ufeff"))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            tree = ast.Module([], [])
        self._nodes = list(ast.walk(tree))
        changes = Counter(filter(None, map(_changed_name, self._nodes)))
        assigned = (each for statement in tree.body for each in _assigned(statement))
        self._variables = {name: value for name, value in assigned if changes[name] == 1}

    def requirements(self, listed: RequirementsFiles) -> Iterator[Requirement]:
        for argument, name in _ARGUMENTS.items():
            items = [item for value in self._passed_as(argument) for item in self._items(value)]
            for text, start in filter(None, items):
                if name == PYTHON:
                    yield python_requires(self._document, text, start)
                else:
                    yield from parsed(self._document, text, start, "runtime")
            if None not in items and (self._passed_as(argument) or argument not in str(self._document.text)):
                continue
            # A script that computes its requirements and names a requirements file nearly always reads that file.
            if name == ANY_PACKAGE and (named := list(filter(listed.has, self._file_names()))):
                yield from listed.read(named, "runtime")
            else:
                yield unread(self._document.path, name, f"`{argument}` in setup.py")
        for extras in self._passed_as("extras_require"):
            for extra, value in _entries(self._value(extras)):
                for text, start in filter(None, self._items(value)):
                    yield from parsed(self._document, text, start, role_of_group(extra))

    def _passed_as(self, argument: str) -> list[ast.expr]:
        """The values under this name, as a keyword or in a dictionary."""
        return [value for node in self._nodes for key, value in _entries(node) if key == argument]

    def _value(self, node: ast.expr) -> ast.expr:
        return self._variables.get(node.id, node) if isinstance(node, ast.Name) else node

    def _items(self, node: ast.expr) -> list[tuple[str, int] | None]:
        """Each line of the strings in a value, with its offset. None stands for a part that is computed."""
        items: list[tuple[str, int] | None] = []
        pending, seen = [node], set()
        while pending:
            value, text = self._value(pending.pop()), self._document.text
            if value in seen:
                continue
            seen.add(value)
            if isinstance(value, ast.List | ast.Tuple):
                pending += reversed(value.elts)
            elif isinstance(value, ast.BinOp) and isinstance(self._value(value.left), ast.List | ast.Tuple | ast.BinOp):
                pending += [value.right, value.left]
            elif isinstance(value, ast.Constant) and isinstance(value.value, str):
                start = max(text.line_starts[value.lineno - 1], text.content_start) + value.col_offset + 1
                items += [(line, start) for line in value.value.splitlines()]
            else:
                items.append(None)
        return items

    def _file_names(self) -> list[str]:
        texts = (node.value for node in self._nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
        names = (text for text in texts if re.fullmatch(r"[\w./-]*req[\w./-]*\.(txt|in)", text))
        return [name for name in names if role_of_group(name) != "development"]


def _assigned(statement: ast.stmt) -> list[tuple[str, ast.expr]]:
    if not isinstance(statement, ast.Assign | ast.AnnAssign) or statement.value is None:
        return []
    targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    return [(target.id, statement.value) for target in targets if isinstance(target, ast.Name)]


def _changed_name(node: ast.AST) -> str | None:
    """The variable that a node assigns, or takes a method of, as in `WANTED.append(...)`."""
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        return node.value.id
    return node.id if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) else None


def _entries(node: ast.AST) -> list[tuple[str, ast.expr]]:
    """The keywords of a call, or the items of a dictionary that have literal keys."""
    if isinstance(node, ast.Call):
        return [(keyword.arg, keyword.value) for keyword in node.keywords if keyword.arg]
    pairs = zip(node.keys, node.values, strict=True) if isinstance(node, ast.Dict) else ()
    return [(str(key.value), value) for key, value in pairs if isinstance(key, ast.Constant)]
