"""Each new expression means in its place what it means alone."""

from tree_sitter import Node

from lastcall.deprecations.drafts import Draft
from lastcall.fixes.verification.comparison import BeforeAndAfter
from lastcall.fixes.verification.mends import keep_names
from lastcall.syntax.document import span_of
from lastcall.syntax.source import Source
from lastcall.text import Edit, Span

_TAGS = ("jsx_opening_element", "jsx_self_closing_element")
_REWRITTEN = frozenset(
    {"attribute", "call", "identifier", "subscript"} | {"call_expression", "member_expression", "new_expression"}
)


def fit(draft: Draft) -> None:
    """Writes each edit as its place needs: in the other quotes of an f-string, or in both tags of an element."""
    for file in draft.files.values():
        source = file.document
        if not isinstance(source, Source):
            continue
        writer = source.expression_writer
        if any(writer.is_printed(edit.span) for edit in file.edits):
            keep_names(file)
        if any(writer.is_printed(edit.span) for edit in file.edits):
            draft.review("The f-string prints this code itself, so what it prints changes.")
        fitted = [each for edit in file.edits for each in writer.fitted(edit)]
        if fitted != file.edits:
            file.replace_edits(list(dict.fromkeys(fitted)))


def fault(comparison: BeforeAndAfter) -> str | None:
    after = comparison.after
    for (edit, span), (_, written) in zip(comparison.edits, comparison.words, strict=True):
        for node in written:
            name = after.string(node)
            if node.parent and node.parent.type in _TAGS and name[:1].islower() and after.variable(node, name):
                return f"JSX would take `{name}` for an HTML element, since it has no capital."
        if _is_key_of_type(comparison.before, edit.span) and not _is_key_of_type(after, span):
            return "The member is named by a string in a type, where its replacement cannot be written."
        if _replaces_expression(comparison.before, edit) and not _is_one_node(after, span):
            return "The new code would be read as part of what stands around it."
    return None


def _is_key_of_type(source: Source, span: Span) -> bool:
    parent = source.node_at(span).parent if source.text.data[span.start : span.start + 1] in b"\"'" else None
    return parent is not None and parent.type == "literal_type" and span_of(parent) == span


def _replaces_expression(source: Source, edit: Edit) -> bool:
    node = source.node_at(edit.span)
    if node.type not in _REWRITTEN or span_of(node) != edit.span or not edit.text.strip():
        return False
    parent = node.parent
    # A statement may become several, a name in a list of imports may gain an alias, and a member may gain steps.
    if parent is None or parent.type == "expression_statement":
        return edit.text.startswith("{") and source.language == "typescript"
    return node.type != "identifier" or (source.reads_variable(node) and parent.type != "export_specifier")


def _is_one_node(source: Source, span: Span) -> bool:
    text = source.text.data[span.start : span.end]
    span = Span(span.end - len(text.lstrip(b" ;")), span.start + len(text.rstrip()))
    node: Node = source.node_at(span)
    # `f(g(x for x in y))` shares its parentheses with the call, and `a.b` in a type is a node of several kinds.
    is_name = text.replace(b".", b"_").decode(errors="replace").isidentifier()
    return is_name or (span_of(node) == span and node.type not in ("statement_block", "interpolation"))
