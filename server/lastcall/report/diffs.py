"""Shows a change as a diff."""

import os
import re
from collections.abc import Iterator
from difflib import diff_bytes, unified_diff
from io import BytesIO
from pathlib import Path

from lastcall.model import FileEdits, Fix
from lastcall.text import Edit, Span, decode

_CONTEXT = 3
_MAX_LINE = 160


def file_patch(name: str, before: bytes, after: bytes) -> bytes:
    """A unified diff of a file as it is saved, which `git apply` and `patch -p1` accept."""
    old, new = (BytesIO(content).readlines() for content in (before, after))
    lines = diff_bytes(unified_diff, old, new, _header(f"a/{name}"), _header(f"b/{name}"), n=_CONTEXT)
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)


def _header(name: str) -> bytes:
    """As git writes it: quoted if it holds a control character, and closed by a tab if it holds a space."""
    plain = os.fsencode(name)
    escaped = re.sub(rb'[\x00-\x1f\x7f"\\]', lambda found: b"\\%03o" % found[0][0], plain)
    if escaped != plain:
        return b'"%s"' % escaped
    return plain + b"\t" if b" " in plain else plain


def changed_lines(change: FileEdits) -> Iterator[list[str]]:
    """For each run of edited lines, the old ones after `-` and the new ones after `+`."""
    text = change.before
    runs: list[tuple[Span, list[Edit]]] = []
    for edit in change.edits:
        span = Span(text.line_around(edit.start).start, text.line_around(edit.end).end)
        if runs and span.start <= runs[-1][0].end + len(text.newline):
            earlier, edits = runs.pop()
            runs.append((Span(earlier.start, max(earlier.end, span.end)), [*edits, edit]))
        else:
            runs.append((span, [edit]))
    for span, edits in runs:
        old, new = (
            piece.encode("utf-8", "replace").splitlines() for piece in (text[span], text.rewritten(span, edits))
        )
        margin = min((len(line) - len(line.lstrip()) for line in old + new if line.strip()), default=0)
        removed, added = ([decode(line[margin:]) for line in lines] for lines in (old, new))
        yield [line for line in list(unified_diff(removed, added, lineterm="", n=1))[2:] if not line.startswith("@@")]


def fix_lines(fix: Fix, path: Path, limit: int) -> list[str]:
    """A fix as a short diff, for someone who is looking at the file `path`."""
    lines: list[str] = []
    for change in fix.changes:
        if change.path != path or lines:
            lines.append(f"@@ {change.path.name} @@")
        lines += [line for run in changed_lines(change) for line in run]
    if len(lines) > limit:
        lines[limit:] = [f"@@ and {len(lines) - limit} more lines @@"]
    return [line if len(line) <= _MAX_LINE else f"{line[:_MAX_LINE]}…" for line in lines]
