"""`lastcall record -- COMMAND`: runs the command, and keeps the deprecation warnings that it gives."""

import os
import sys
from argparse import Namespace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from lastcall.cli.main import FAILED
from lastcall.model import LastcallError
from lastcall.workspace.recording.command import run_watched

_SHOWN_UNPLACED = 10


def run(args: Namespace) -> int:
    command: list[str] = args.command[1:] if args.command[:1] == ["--"] else args.command
    if not command:
        raise LastcallError("Name the command to run, as in `lastcall record -- pytest`.")
    with TemporaryDirectory(prefix="lastcall-", ignore_cleanup_errors=True) as events:
        # The rest of Lastcall is imported while the command runs.
        status = run_watched(command, events, lambda: import_module("lastcall.workspace.recording.update"))
        try:
            _say(*_recorded(Path(events), command, status))
        except LastcallError as error:
            _say(str(error))
            return status or FAILED
    return status


def _recorded(events: Path, command: list[str], status: int) -> list[str]:
    """Updates the record, and returns what to tell the user."""
    from lastcall.deprecations.sentences import one_line
    from lastcall.report.words import counted, listing
    from lastcall.workspace.recording.update import update_record

    if not any(events.iterdir()):
        return [
            "Nothing was recorded: no Python or Node process could be watched. "
            "They must get the variables LASTCALL_RECORD, and PYTHONPATH or NODE_OPTIONS."
        ]
    update = update_record(Path.cwd().resolve(), events, command, is_complete=status == 0)
    lines = [f"Recorded {counted(len(update.seen), 'deprecation warning')} in {os.path.relpath(update.path)}."]
    if update.seen:
        lines[0] += " `lastcall check` now shows them."
    if update.other_versions:
        versions = listing(sorted(update.other_versions))
        lines.append(f"The run had {versions}, and the project has not: those show only with `--environment`.")
    if update.libraries:
        lines.append(f"Left out: what only an upgrade of {listing(update.libraries)} can end.")
    lines += [f"On no line of the project: {one_line(message)}" for message in update.unplaced[:_SHOWN_UNPLACED]]
    if len(update.unplaced) > _SHOWN_UNPLACED:
        lines.append(f"{len(update.unplaced) - _SHOWN_UNPLACED} more are on no line of the project.")
    return lines


def _say(*lines: str) -> None:
    """On stderr, since stdout is the command's."""
    from lastcall.report.markdown import printable

    for line in lines:
        print(f"lastcall: {printable(line)}", file=sys.stderr)
