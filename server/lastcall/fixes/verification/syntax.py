"""The file still parses, is the same kind of file, and loads each module when it did before."""

import warnings
from collections.abc import Iterator
from pathlib import Path

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.fixes.verification.comparison import BeforeAndAfter
from lastcall.syntax.document import Document, span_of
from lastcall.syntax.source import Source
from lastcall.text import Span

_ALLOW_TOP_LEVEL_AWAIT = 0x2000
_ALWAYS_MODULES = (".mjs", ".mts", ".vue", ".svelte")


def new_error(before: Document, after: Document) -> str | None:
    return "The result of the fix would not parse." if after.error_count > before.error_count else None


def fault(comparison: BeforeAndAfter) -> str | None:
    before, after = comparison.before, comparison.after
    if before.language == "python":
        return _compiler_error(comparison)
    if before.path.suffix in _ALWAYS_MODULES or _is_module(before) == _is_module(after):
        return None
    if _is_module(after):
        return "An import would turn this script into a module, whose names other files no longer see."
    return (
        "Without its last import, what this file declares would become global." if ".d." in before.path.name else None
    )


def eager_imports(match: Match, draft: Draft) -> Iterator[str]:
    """A reason for each package that the fix imports at the top, and that the file has only loaded on demand."""
    source = match.source
    file = draft.files.get(source.path)
    if file is None or "#" not in match.symbol:
        return
    for new in file.imports:
        package = _package(new.module or "", source)
        if new.beside or new.item.type_only or package != _package(match.symbol.partition("#")[0], source):
            continue
        is_loaded = any(_package(each.module or "", source) == package for each in source.top_imports)
        if not is_loaded and source.has_text(package):
            yield "The module is loaded only when this code runs, and the fix imports it at start-up."


def _package(module: str, source: Source) -> str:
    return module.partition("." if source.language == "python" else "/")[0]


def _is_module(source: Source) -> bool:
    keywords = (node for word in ("import", "export") for node in source.occurrences(word))
    statements = (node.parent for node in keywords if node.parent)
    return any(s.type in ("import_statement", "export_statement") and s.parent == source.root for s in statements)


def _compiler_error(comparison: BeforeAndAfter) -> str | None:
    """Python's compiler refuses much that the grammar takes, such as a keyword given twice or an empty block.

    It sees only the statements that changed. Code that it refused before, being newer than it, is not judged.
    """
    before, after = comparison.before, comparison.after
    error = _refusal(after, [span for _, span in comparison.edits])
    if error is None or _refusal(before, [edit.span for edit, _ in comparison.edits]):
        return None
    return f"The result of the fix would not be valid Python: {error}."


def _refusal(source: Source, spans: list[Span]) -> str | None:
    statements: set[Span] = set()
    for span in spans:
        cursor = source.root.walk()
        has_child = cursor.goto_first_child_for_byte(max(span.start - 1, 0)) is not None
        # An edit may have emptied the statement that ends before it.
        while has_child and cursor.goto_previous_sibling() and cursor.node and cursor.node.is_extra:
            pass
        while has_child and cursor.node and cursor.node.start_byte <= span.end:
            statements.add(span_of(cursor.node))
            has_child = cursor.goto_next_sibling()
    data = source.parser_input()
    # With its indentation, which the grammar forgives.
    lines = [data[_line_start(source, start) : end] for start, end in sorted(statements)]
    code = b"\n".join(lines).decode(errors="replace")
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(f"{code}\n", Path("fix"), "exec", _ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError as error:
        return error.msg
    except (ValueError, RecursionError, MemoryError):
        return "it is past the compiler's limits"
    return None


def _line_start(source: Source, offset: int) -> int:
    return offset - len(source.text.indent_at(offset)) if source.text.starts_line(offset) else offset
