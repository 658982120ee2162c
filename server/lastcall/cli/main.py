"""Parses the command line and runs one command."""

import argparse
import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from datetime import date
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

from lastcall import __version__
from lastcall.model import LastcallError

FAILED = 2
_INTERRUPTED = 130
# At Python's own 700, the collector takes a fifteenth of a check.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def main(arguments: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    # An exception, unlike the default action, lets a half-written temporary file be removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        status: int = _loaded(args.module).run(args)
        sys.stdout.flush()
    except LastcallError as error:
        from lastcall.report.markdown import printable

        print(f"lastcall: {printable(str(error))}", file=sys.stderr)
        return FAILED
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    finally:
        gc.unfreeze()
    return status


def _loaded(command: str) -> ModuleType:
    """Each command pays only for its own imports. They hold no garbage, so the collector is kept off them."""
    gc.disable()
    try:
        return import_module(f"lastcall.cli.{command}")
    finally:
        gc.freeze()
        # Taking all syntax trees apart at the end would cost a second.
        atexit.register(gc.freeze)
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, 5, 5)
        gc.enable()


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a date such as 2026-12-31") from None


def _host(text: str) -> tuple[str, str]:
    pack, _, version = text.partition("=")
    if not (pack and version):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VERSION, such as openclaw=2026.10.10")
    return pack, version


def _url(text: str) -> str:
    if not text.startswith(("https://", "http://")):
        # The text is not repeated, since it may hold a password.
        raise argparse.ArgumentTypeError("the address must start with https:// or http://")
    return text


def _absolute(text: str) -> Path:
    return Path(os.path.abspath(text))  # noqa: PTH100


def _days(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of days")
    return int(text)


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


@cache
def _parser() -> argparse.ArgumentParser:
    dated = argparse.ArgumentParser(add_help=False)
    dated.add_argument("--today", type=_day, metavar="YYYY-MM-DD", help="count from this day (default: today, UTC)")
    installed = argparse.ArgumentParser(add_help=False, parents=[dated])
    installed.add_argument("--environment", type=_absolute, metavar="PATH", help="where the libraries are installed")
    installed.add_argument("--no-cache", action="store_true", help="neither read nor write the cache folder")
    installed.add_argument("--offline", action="store_true", help="use only the releases that are on disk")
    hosted = argparse.ArgumentParser(add_help=False, parents=[installed])
    hosted.add_argument(
        "--host",
        type=_host,
        action="append",
        default=[],
        metavar="PACK=VERSION",
        help="the oldest version to support",
    )
    hosted.add_argument(
        "--target",
        type=_host,
        action="append",
        default=[],
        metavar="NAME=VERSION",
        help="get this release of a dependency, or `latest`, and show what it would break",
    )
    hosted.add_argument(
        "--target-environment", type=_absolute, metavar="PATH", help="take the targets from a second environment"
    )
    indexed = argparse.ArgumentParser(add_help=False)
    text = "the Python index to ask (default: as set for uv or pip); of several, the first that has a name"
    indexed.add_argument("--index-url", type=_url, action="append", default=[], metavar="URL", help=text)
    indexed.add_argument("--registry", type=_url, metavar="URL", help="the npm registry to ask (default: npm's)")
    project = argparse.ArgumentParser(add_help=False, parents=[hosted, indexed])
    project.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="files or folders (default: here)")
    for flag, effect in (("--select", "report only"), ("--ignore", "do not report")):
        text = f"{effect} these rule ids, packs or patterns, separated by commas"
        project.add_argument(flag, type=_names, action="extend", default=[], metavar="RULES", help=text)
    graded = argparse.ArgumentParser(add_help=False, parents=[project])
    graded.add_argument("--exit-zero", action="store_true", help="exit with 0 even if findings remain")
    graded.add_argument("--since", metavar="REV", help="only what the dependencies' changes since this revision cause")

    parser = argparse.ArgumentParser(
        prog="lastcall",
        description="Finds uses of deprecated APIs, shows the day each stops working, and rewrites them.",
        epilog="Exit status: 0 fine; 1 errors or warnings remain; 2 the command could not do its job.",
    )
    parser.set_defaults(since=None, target_environment=None)
    parser.add_argument("--version", action="version", version=f"lastcall {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(
        group: "argparse._SubParsersAction[argparse.ArgumentParser]",
        name: str,
        module: str,
        text: str,
        *parents: argparse.ArgumentParser,
    ) -> argparse.ArgumentParser:
        added = group.add_parser(name, help=text, description=f"{text[0].upper()}{text[1:]}.", parents=parents)
        added.set_defaults(module=module)
        return added

    check = command(commands, "check", "check", "report uses of deprecated APIs", graded)
    check.add_argument(
        "--format",
        choices=["grouped", "text", "concise", "markdown", "json", "github", "gitlab", "sarif"],
        help="default: grouped on a terminal, text in a pipe",
    )
    accepted = check.add_mutually_exclusive_group()
    accepted.add_argument("--baseline", type=_absolute, metavar="FILE", help="leave out the findings that FILE holds")
    accepted.add_argument("--no-baseline", action="store_true", help="show what the settings' baseline holds too")
    check.add_argument("--write-baseline", action="store_true", help="accept today's findings into the baseline")
    check.add_argument(
        "--fail-within", type=_days, metavar="DAYS", help="fail only for what is broken, or due within DAYS"
    )
    check.add_argument("--verbose", action="store_true", help="also say where the analysis gave up")
    fix = command(commands, "fix", "fix", "apply the safe fixes", graded)
    fix.add_argument("--review", action="store_true", help="also apply the fixes that need review")
    fix.add_argument("--diff", action="store_true", help="print the changes and write nothing")
    fix.add_argument("--due-by", type=_day, metavar="YYYY-MM-DD", help="fix only what is gone, or ends by this day")
    timeline = command(commands, "timeline", "timeline", "show what breaks when", project)
    timeline.add_argument("--format", choices=["text", "markdown", "html"], default="text")
    outdated = command(commands, "outdated", "outdated", "show what each newer release would break", installed, indexed)
    outdated.add_argument("names", nargs="*", metavar="NAME", help="only these dependencies (default: all direct ones)")
    outdated.add_argument("--format", choices=["text", "markdown", "json"], default="text")
    record = command(commands, "record", "record", "run a command, and note the deprecation warnings that it gives")
    record.add_argument("command", nargs=argparse.REMAINDER, metavar="-- COMMAND")
    resolve = command(commands, "resolve", "resolve", "show what a position resolves to", hosted, indexed)
    resolve.add_argument("place", metavar="FILE:LINE:COLUMN")
    resolve.set_defaults(paths=[], select=[], ignore=[])
    rules = command(commands, "rules", "rules", "list the rules", dated)
    rules.add_argument("--format", choices=["text", "markdown"], default="text")
    explain = command(commands, "explain", "explain", "show one rule's page", hosted, indexed)
    explain.add_argument("--all-cases", action="store_true", help="also show the cases that this project does not meet")
    explain.add_argument("--since", metavar="REV", help="look for the rule among the findings of `check --since`")
    explain.set_defaults(paths=[], select=[], ignore=[])
    explain.add_argument("rule", metavar="RULE", help="a rule id, such as openclaw/deactivate-hook")
    serve = command(commands, "serve", "serve", "run the language server on stdio", hosted)
    serve.add_argument("--stdio", action="store_true", help="accepted for clients that always pass it")
    serve.add_argument("--clientProcessId", help=argparse.SUPPRESS)

    pack = commands.add_parser("pack", help="tools for rule authors")
    tools = pack.add_subparsers(title="commands", metavar="COMMAND", required=True)
    test = command(tools, "test", "pack_test", "run a pack's examples")
    test.add_argument("folder", type=Path, metavar="DIR")
    test.add_argument("--environment", type=_absolute, metavar="PATH", help="where the pack's library is installed")
    draft = command(tools, "draft", "pack_draft", "write a pack from a package's releases or its own notices")
    draft.add_argument("--installed", metavar="NAME", help="an installed library, whose notices become rules")
    draft.add_argument("--environment", type=_absolute, metavar="PATH", help="where that library is installed")
    draft.add_argument("releases", nargs="*", type=Path, metavar="RELEASE", help="a folder with an unpacked release")
    draft.add_argument("--out", type=Path, required=True, metavar="DIR", help="the pack's folder, made if need be")
    schema = command(tools, "schema", "pack_schema", "print a JSON Schema for editors")
    schema.add_argument("kind", choices=["pack", "rules", "settings"], nargs="?", default="pack")
    return parser
