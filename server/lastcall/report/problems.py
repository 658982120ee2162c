"""Finds the place of a mistake in a pack or a settings file."""

from lastcall.model import LastcallError, Problem
from lastcall.syntax.document import Document
from lastcall.syntax.manifest.base import Manifest
from lastcall.text import Span


def problem_span(problem: Problem, document: Document | None) -> Span | None:
    if document is None:
        return None
    text = document.text
    if problem.line is not None:
        return text.line_span(min(problem.line, len(text.line_starts)) - 1)
    try:
        trail = document.trail(problem.key) if isinstance(document, Manifest) else []
    except LastcallError:
        return None
    return trail[-1].key_span if len(trail) > 1 else None
