"""Sets up the two runs that tell what a move from one version to another causes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from lastcall.analysis.findings import Finding
from lastcall.model import Language, Status
from lastcall.project.environment import Package
from lastcall.workspace.settings import Options

# What makes two findings in one file the same, although a fix has moved one: rule, symbol and status.
Identity = tuple[str, str, Status]


class Move(NamedTuple):
    name: str
    language: Language
    folder: Path
    old: str
    new: str


def identity(finding: Finding) -> Identity:
    return finding.rule.code, finding.symbol, finding.status


def with_targets(options: Options, targets: dict[str, str]) -> Options:
    return replace(options, settings=msgspec.structs.replace(options.settings, target=targets))


def before_and_after(options: Options, moves: Sequence[Move], old: Sequence[Package]) -> tuple[Options, Options]:
    """`old` are the downloaded releases that stand in for what is installed.

    The first run names its versions as targets too, since a host's pack takes no notice of what is installed.
    """
    if old:
        options = replace(options, current=(moves[0].folder, tuple(old)))
    named = options.settings.target
    return (
        with_targets(options, named | {move.name: move.old for move in moves}),
        with_targets(options, named | {move.name: move.new for move in moves}),
    )
