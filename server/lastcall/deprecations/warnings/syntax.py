"""Parses the pieces of source that summaries keep."""

import ast
import warnings
from collections.abc import Iterable
from functools import lru_cache

from lastcall.syntax.python.summary_code import Code

Definition = ast.FunctionDef | ast.AsyncFunctionDef


@lru_cache(maxsize=1024)
def parsed(code: Code) -> ast.stmt | None:
    """None if the statement is broken, or in newer syntax than this interpreter's."""
    is_indented = code.source[:1].isspace()
    # Blank lines cost the parser less than a walk that renumbers the nodes.
    before = b"\n" * (code.line - 2) + b"if 1:\n" if is_indented else b"\n" * (code.line - 1)
    try:
        with warnings.catch_warnings(action="ignore"):  # an invalid escape is the author's business
            body = ast.parse((before + code.source).decode(errors="replace")).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    if is_indented and body and isinstance(body[0], ast.If):
        body = body[0].body
    return body[0] if body else None


def dotted(node: ast.expr) -> str:
    """`a.b` of `a.b`, `a.b(c)` or `a.b[c]`. It is empty for any other expression."""
    match node:
        case ast.Name(name):
            return name
        case ast.Attribute(owner, name) if start := dotted(owner):
            return f"{start}.{name}"
        case ast.Call(inner) | ast.Subscript(inner):
            return dotted(inner)
    return ""


def assigned_names(nodes: Iterable[ast.AST]) -> set[str]:
    names = set()
    for node in (inner for outer in nodes for inner in ast.walk(outer)):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.MatchAs | ast.MatchStar | ast.ExceptHandler) and node.name:
            names.add(node.name)
    return names
