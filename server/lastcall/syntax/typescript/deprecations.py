"""Tells where TypeScript or JavaScript code is deprecated itself."""

from tree_sitter import Node

from lastcall.syntax.document import Document
from lastcall.syntax.typescript.summary_comments import deprecation, documents_code


def expects_deprecation(source: Document, node: Node) -> bool:
    if b"@deprecated" not in source.text.data:
        return False
    comments = (outer.prev_sibling for outer in (node, *source.ancestors(node)))
    texts = (source.string(comment) for comment in comments if comment is not None and comment.type == "comment")
    return any(documents_code(text) and deprecation(text) is not None for text in texts)
