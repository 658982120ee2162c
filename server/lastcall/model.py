"""The vocabulary that every layer shares."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from lastcall.text import Edit, Span, Text

Language = Literal["python", "typescript"]
Severity = Literal["error", "warning", "info", "hint"]
Status = Literal["removed", "overdue", "scheduled", "deprecated", "misuse"]
Evidence = Literal["proven", "likely"]
Grade = Literal["safe", "review"]

# A place in a TOML or JSON file: keys, and indexes into arrays.
KeyPath = tuple[str | int, ...]


class LastcallError(Exception):
    """A failure whose message is written for the user."""


class LimitError(LastcallError):
    """The input is past one of the stated limits."""


@dataclass(frozen=True)
class Problem:
    """Something wrong with an input, as opposed to a finding in it."""

    path: Path
    message: str
    key: KeyPath = ()
    line: int | None = None


@dataclass(frozen=True)
class Unchecked:
    """Something that was asked for and not looked at. `subject` is a package's name or a file's path."""

    kind: Literal["dependency", "environment", "target", "library", "file", "scan"]
    subject: str
    # A whole sentence that names the subject and the cause.
    message: str


@dataclass(frozen=True)
class Place:
    """A spot that an explanation points to."""

    path: Path
    text: Text
    span: Span
    label: str


@dataclass(frozen=True)
class FileEdits:
    """Edits to one file, with the text that they were made for."""

    path: Path
    before: Text
    edits: tuple[Edit, ...]

    @property
    def after(self) -> Text:
        return self.before.edited(self.edits)


@dataclass(frozen=True)
class Fix:
    title: str
    changes: tuple[FileEdits, ...]
    review_reasons: tuple[str, ...] = ()

    @property
    def grade(self) -> Grade:
        return "review" if self.review_reasons else "safe"


@dataclass(frozen=True)
class Withheld:
    """Why a rule that has a fix offers none here."""

    reason: str
    places: tuple[Place, ...] = ()
