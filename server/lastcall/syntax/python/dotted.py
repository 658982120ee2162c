"""Dotted names: of modules, and as code spells them."""

from collections.abc import Iterator
from pathlib import Path

from tree_sitter import Node

from lastcall.syntax.document import Document, field
from lastcall.syntax.names import ImportItem


def is_within(module: str, package: str) -> bool:
    return module == package or module.startswith(f"{package}.")


def with_parents(module: str) -> list[str]:
    """`a.b.c`, `a.b` and `a`."""
    names = module.split(".")
    return [".".join(names[:length]) for length in range(len(names), 0, -1)]


def absolute(relative: str, importer: Path, top: str) -> str | None:
    """The full name of `..utils`, for an importer inside a folder named `top`."""
    rest = relative.lstrip(".")
    folders = importer.parts[: max(len(importer.parts) - (len(relative) - len(rest)), 0)]
    if top not in folders:
        return None
    start = len(folders) - folders[::-1].index(top) - 1
    return ".".join([*folders[start:], *filter(None, [rest])])


def relative(module: str, importer: Path) -> str:
    """`module` as the importer would name it with leading dots, if both are in one package."""
    package = absolute(".", importer, module.partition(".")[0])
    for level, parent in enumerate(with_parents(package) if package else (), 1):
        if is_within(module, parent):
            return "." * level + module.removeprefix(parent).lstrip(".")
    return module


def bound_name(item: ImportItem) -> str:
    """What the variable of an import stands for: `a` after `import a.b`, and `a.b` after `from a import b`."""
    module = item.statement.module or ""
    if item.name is not None:
        return f"{module}.{item.name}"
    return module if item.node.type == "aliased_import" else item.local


def chains(source: Document, use: Node, name: str) -> Iterator[tuple[Node, str]]:
    """The `a`, `a.b` and `a.b.c` of `a.b.c`, each with its dotted name if `use` stands for `name`."""
    while True:
        yield use, name
        outer = use.parent
        if outer is None or outer.type != "attribute" or field(outer, "object") != use:
            return
        use, name = outer, f"{name}.{source.string(field(outer, 'attribute'))}"
