"""The door to libcst, which only ever sees one call or statement. Import this lazily: libcst is slow to load."""

import libcst as cst
from tree_sitter import Node

from lastcall.languages.document import Document
from lastcall.model import LimitError

# libcst recurses, and overflows the C stack on chains a few thousand links long.
MAX_SNIPPET_BYTES = 64 * 1024
MAX_SNIPPET_DEPTH = 60


def parse_snippet(source: Document, node: Node, wrap: bool = False) -> cst.Module | None:
    """`node` alone in a module, in parentheses if `wrap`. None unless libcst would print it back unchanged."""
    _check_limits(node)
    text = f"({source.string(node)})" if wrap else source.string(node)
    try:
        module = cst.parse_module(text)
    except (cst.ParserSyntaxError, cst.CSTValidationError, UnicodeEncodeError, RecursionError):
        return None
    return module if module.code == text else None


def import_from(module: str, names: list[tuple[str, str]]) -> str:
    aliases = [
        cst.ImportAlias(cst.Name(name), asname=None if local == name else cst.AsName(cst.Name(local)))
        for name, local in names
    ]
    return cst.Module([]).code_for_node(cst.ImportFrom(_dotted(module), aliases))


def with_module(source: Document, statement: Node, module: str) -> str | None:
    """A `from` import that reads from `module` instead, with its layout and comments."""
    tree = parse_snippet(source, statement)
    if tree is None:
        return None
    old = cst.ensure_type(cst.ensure_type(tree.body[0], cst.SimpleStatementLine).body[0], cst.ImportFrom)
    space = old.whitespace_after_from if old.whitespace_after_from.value else cst.SimpleWhitespace(" ")
    new = old.with_changes(module=_dotted(module), relative=(), whitespace_after_from=space)
    return tree.code_for_node(new)


def _dotted(module: str) -> cst.Name | cst.Attribute:
    first, *rest = module.split(".")
    name: cst.Name | cst.Attribute = cst.Name(first)
    for part in rest:
        name = cst.Attribute(name, cst.Name(part))
    return name


def _check_limits(node: Node) -> None:
    if node.end_byte - node.start_byte > MAX_SNIPPET_BYTES:
        raise LimitError(f"The statement is longer than the limit of {MAX_SNIPPET_BYTES >> 10} KiB for a rewrite.")
    level = [node]
    for _ in range(MAX_SNIPPET_DEPTH):
        level = [child for parent in level for child in parent.named_children]
        # libcst nests each further piece of an implicit concatenation one level deeper.
        if any(n.type == "concatenated_string" and n.named_child_count > MAX_SNIPPET_DEPTH for n in level):
            break
        if not level:
            return
    raise LimitError(f"The statement is nested deeper than the limit of {MAX_SNIPPET_DEPTH} levels for a rewrite.")
