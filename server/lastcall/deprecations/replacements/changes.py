"""Gives a notice the change that mends its use, if the library implies one and every release takes it."""

from pathlib import Path
from typing import NamedTuple

from lastcall.deprecations.notice import Notice, Use
from lastcall.deprecations.tags.notices import TypeScriptNotices
from lastcall.deprecations.warnings.notices import PythonNotices
from lastcall.semantic.lookup.routes import Lookup


class Readers(NamedTuple):
    """What reads one release of the libraries."""

    lookup: Lookup
    python: PythonNotices
    typescript: TypeScriptNotices


def with_change(notice: Notice, importer: Path, use: Use, current: Readers, target: Readers | None = None) -> Notice:
    """The notice, with its `change` and `needs` filled in if a replacement is found for this use."""
    return notice
