"""The door to libcst, which only ever sees one call or statement. Import this lazily: libcst is slow to load."""

from collections.abc import Mapping, Sequence

import libcst as cst
from tree_sitter import Node

from lastcall.model import LastcallError, LimitError
from lastcall.syntax.document import Document, parts, replacement
from lastcall.text import Edit

# libcst recurses, and overflows the C stack on chains a few thousand links long.
MAX_SNIPPET_BYTES = 64 * 1024
MAX_SNIPPET_DEPTH = 60


_Gap = cst.BaseParenthesizableWhitespace


def parse_snippet(source: Document, node: Node, prefix: str = "") -> cst.Module | None:
    """`node` alone in a module, after `prefix`. None unless libcst would print it back unchanged."""
    _check_limits(node)
    return _parsed(prefix + source.string(node), source.text.newline)


def with_arguments(source: Document, arguments: Node, changes: Mapping[Node, Sequence[str]]) -> Edit:
    """Give a call other arguments in the places of some that it has. Its comments and layout stay."""
    tree = parse_snippet(source, arguments, "_")
    call, nodes = _call_in(tree), parts(arguments)
    assert tree is not None
    gaps = [call.whitespace_before_args, *map(_gap_after, call.args)]
    kept: list[cst.Arg] = []
    kept_gaps: list[_Gap] = gaps[:1]
    for node, old, before, after in zip(nodes, call.args, gaps, gaps[1:], strict=False):
        if node not in changes:
            kept.append(old)
            kept_gaps.append(after)
        elif changes[node]:
            new = _call_in(_parsed(f"_({', '.join(changes[node])})", tree.default_newline)).args
            between: _Gap = cst.SimpleWhitespace(" ")
            if isinstance(before, cst.ParenthesizedWhitespace):
                between = cst.ParenthesizedWhitespace(last_line=before.last_line)
            kept += new
            kept_gaps += [*[between] * (len(new) - 1), after]
        else:
            kept_gaps[-1] = _closed(kept_gaps[-1], after, node == nodes[-1])
    has_final_comma = isinstance(call.args[-1].comma, cst.Comma)
    spaced = [
        _followed_by(argument, gap, has_final_comma or place < len(kept))
        for place, (argument, gap) in enumerate(zip(kept, kept_gaps[1:], strict=True), 1)
    ]
    opening = kept_gaps[0] if kept or _has_comment(kept_gaps[0]) else cst.SimpleWhitespace("")
    text = tree.code_for_node(call.with_changes(args=spaced, whitespace_before_args=opening))
    return source.text.narrowed(replacement(arguments, text.removeprefix("_")))


def _call_in(tree: cst.Module | None) -> cst.Call:
    if tree is None:
        raise LastcallError("The call is not valid Python, or could not be written back as it is.")
    statement = cst.ensure_type(tree.body[0], cst.SimpleStatementLine).body[0]
    return cst.ensure_type(cst.ensure_type(statement, cst.Expr).value, cst.Call)


def _gap_after(argument: cst.Arg) -> _Gap:
    return argument.comma.whitespace_after if isinstance(argument.comma, cst.Comma) else argument.whitespace_after_arg


def _followed_by(argument: cst.Arg, gap: _Gap, with_comma: bool) -> cst.Arg:
    if not with_comma:
        return argument.with_changes(comma=cst.MaybeSentinel.DEFAULT, whitespace_after_arg=gap)
    comma = argument.comma if isinstance(argument.comma, cst.Comma) else cst.Comma()
    bare = cst.SimpleWhitespace("")
    return argument.with_changes(comma=comma.with_changes(whitespace_after=gap), whitespace_after_arg=bare)


def _closed(before: _Gap, after: _Gap, is_last: bool) -> _Gap:
    """The one gap that is left of two when the argument between them goes. Its comment gets a line of its own."""
    if not isinstance(after, cst.ParenthesizedWhitespace):
        return after if is_last and not _has_comment(before) else before
    if not isinstance(before, cst.ParenthesizedWhitespace):
        return after
    comment = after.first_line.comment
    own = [cst.EmptyLine(whitespace=before.last_line, comment=comment)] if comment else []
    return after.with_changes(first_line=before.first_line, empty_lines=[*before.empty_lines, *own, *after.empty_lines])


def _has_comment(gap: _Gap) -> bool:
    return "#" in cst.Module([]).code_for_node(gap)


def _parsed(text: str, newline: str) -> cst.Module | None:
    try:
        module = cst.parse_module(text, cst.PartialParserConfig(default_newline=newline))
    except Exception:
        # libcst has no one class for what it cannot read: joined t-strings raise a CSTLogicError.
        return None
    return module if module.code == text else None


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
