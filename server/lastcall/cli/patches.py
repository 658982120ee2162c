"""Prints changes as one patch."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from lastcall.cli import terminal
from lastcall.project.walk import repository_root
from lastcall.report.diffs import file_patch
from lastcall.report.markdown import one_line
from lastcall.report.records import shown_path


def print_patch(contents: Mapping[Path, tuple[bytes, bytes]]) -> None:
    """`contents` holds the bytes of each file before and after. In a pipe, `git apply` accepts the result."""
    # A patch cannot go through a link, nor name a file above the folder that it is applied in.
    files = {path.resolve(): pair for path, pair in contents.items()}
    base = Path.cwd()
    if not all(path.is_relative_to(base) for path in files):
        base = Path(os.path.commonpath([path.parent for path in files]))
        base = repository_root(base) or base
        print(f"Apply this patch in {one_line(shown_path(base))}.", file=sys.stderr)
    patch = b"".join(file_patch(path.relative_to(base).as_posix(), *files[path]) for path in sorted(files))
    if sys.stdout.isatty():
        terminal.print_patch(patch.decode("utf-8", "replace"))
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(patch)
