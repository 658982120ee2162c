"""Turns the flags that several commands share into options, and back into flags."""

import atexit
import os
import shutil
import tempfile
from argparse import Namespace
from pathlib import Path

from lastcall.model import LastcallError
from lastcall.report.records import shown_path
from lastcall.workspace.settings import Options, Settings


def check_places(args: Namespace) -> None:
    for flag, path in (("--environment", args.environment), ("--target-environment", args.target_environment)):
        if path and not path.exists():
            raise LastcallError(f"{flag}: {shown_path(path)}: No such file or folder.")


def options_of(args: Namespace, settings: Settings) -> Options:
    releases_folder = None
    if args.no_cache:
        # Nothing is made here unless a release is downloaded.
        releases_folder = Path(tempfile.gettempdir(), f"lastcall-{os.urandom(16).hex()}")
        atexit.register(shutil.rmtree, releases_folder, ignore_errors=True)
    return Options(
        settings,
        fixed_day=args.today,
        environment=args.environment,
        uses_cache=not args.no_cache,
        target_environment=args.target_environment,
        offline=args.offline,
        releases_folder=releases_folder,
    )


def places(args: Namespace) -> list[str]:
    """Returns the arguments that make another command read the same libraries."""
    arguments = []
    for flag, path in (("--environment", args.environment), ("--target-environment", args.target_environment)):
        if path:
            arguments += [flag, shown_path(path)]
    # An index's address may hold a secret, so it is not repeated. Its releases are on disk by now.
    if args.offline or args.index_url or args.registry:
        arguments.append("--offline")
    return arguments


def selection(args: Namespace) -> list[str]:
    arguments = [str(path) for path in args.paths]
    for flag in ("select", "ignore"):
        if names := getattr(args, flag):
            arguments += [f"--{flag}", ",".join(names)]
    return arguments


def releases(args: Namespace) -> list[str]:
    arguments = []
    for flag in ("host", "target"):
        for name, version in getattr(args, flag):
            arguments += [f"--{flag}", f"{name}={version}"]
    if args.since:
        arguments += ["--since", args.since]
    return arguments + places(args)
