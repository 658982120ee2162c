"""Our Markdown as plain text, for a client that shows nothing else."""

from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode


def plain_text(markdown: str) -> str:
    return _text(SyntaxTreeNode(MarkdownIt().parse(markdown)))


def _text(node: SyntaxTreeNode) -> str:
    match node.type:
        case "root":
            return "\n\n".join(map(_text, node.children))
        case "bullet_list" | "ordered_list":
            return "\n".join(_items(node))
        case "link" if not str(node.attrs["href"]).startswith("file:"):
            return f"{_joined(node)} ({node.attrs['href']})"
        case "softbreak" | "hardbreak":
            return "\n"
        case "hr":
            return node.markup
    return _joined(node) if node.children else node.content.rstrip("\n")


def _joined(node: SyntaxTreeNode) -> str:
    return "".join(map(_text, node.children))


def _items(node: SyntaxTreeNode) -> Iterator[str]:
    for number, item in enumerate(node.children, 1):
        yield f"{number}. {_text(item)}" if node.type == "ordered_list" else f"- {_text(item)}"
