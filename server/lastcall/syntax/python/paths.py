"""The dotted names of Python modules, as far as one file shows them."""

import re
from pathlib import Path

from tree_sitter import Node

from lastcall.syntax.document import parts
from lastcall.syntax.source import Source
from lastcall.text import encode


def module_name(path: Path) -> str:
    """The last part of the dotted name."""
    return path.parent.name if path.stem == "__init__" else path.stem


def member_pattern(module: str, name: str) -> re.Pattern[bytes]:
    """Finds each file that may take `name` from a module whose dotted name ends in `module`, so few are parsed."""
    imported = rb"\s*import[\s\\]*+(?:\((?:#.*+|[^)#])*?|(?:\\\r?\n|.)*?)\b"
    # As a member, as an import, or through an alias, a string or an argument that stands for the module.
    taken = rb"""(?:\W{1,40}|%b)%b\b|[\s\\]+as\b|["']|\.__name__|\s*,""" % (imported, re.escape(encode(name)))
    return re.compile(rb"%b(?:%b)" % (re.escape(encode(module)), taken))


def dotted_path(source: Source, expression: Node) -> str | None:
    """`b.c` is `a.b.c` after `from a import b`. None unless the expression starts at an import."""
    steps: list[str] = []
    while expression.type == "attribute":
        expression, name = parts(expression)[0], parts(expression)[-1]
        steps.insert(0, source.string(name))
    variable = source.variable(expression) if expression.type == "identifier" else None
    item = next((binding.item for binding in variable.bindings if binding.item), None) if variable else None
    if item is None:
        return None
    module = item.statement.module or ""
    if item.name:
        head = module + item.name if module.endswith(".") else f"{module}.{item.name}"
    else:
        head = module if item.node.type == "aliased_import" else item.local
    return ".".join([head, *steps])
