"""Decides which line of the project caused a warning, and which package gave it."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import msgspec
from tree_sitter import Node

from lastcall.deprecations.notices.uses import FileUses
from lastcall.deprecations.recorded.anchors import RecordedWarning, anchor_at, head_of, statement_of
from lastcall.deprecations.recorded.matches import words_of
from lastcall.deprecations.recorded.uses import reference_at
from lastcall.model import Language
from lastcall.project.environment import Environment, Package
from lastcall.project.environment.runtimes import RUNTIMES
from lastcall.project.environment.site_packages import SITE_NAMES, PythonEnvironment
from lastcall.project.search import Search
from lastcall.syntax.document import descendants, field, span_of
from lastcall.syntax.source import Source
from lastcall.text import Span, encode

# Through these fields an expression leads to the name that it ends in.
_NAMING_FIELDS = ("function", "constructor", "attribute", "property")
_CONSTRUCTORS = (".__init__", ".__new__", ".__call__")


class StackFrame(msgspec.Struct, frozen=True):
    """Python gives the expression's span in bytes, from 3.11 on. Node gives its start, in UTF-16 units."""

    path: str
    line: int
    function: str
    module: str = ""
    column: int | None = None
    end_line: int | None = None
    end_column: int | None = None


class WarningEvent(msgspec.Struct):
    """What a hook writes. `frames` are innermost first, and `blamed` is the one that the warning itself names."""

    language: Language
    runtime: str
    message: str
    categories: list[str]
    frames: list[StackFrame]
    blamed: int | None
    # Compiled code has no frame of its own.
    is_compiled: bool = False

    def __post_init__(self) -> None:
        if self.blamed is not None and not 0 <= self.blamed < len(self.frames):
            self.blamed = None


class _Site(NamedTuple):
    source: Source
    name: Node
    is_exact: bool

    @property
    def word(self) -> str:
        return self.source.string(self.name)


def read_events(folder: Path) -> Iterator[WarningEvent]:
    decoder = msgspec.json.Decoder(WarningEvent)
    for path in sorted(folder.iterdir()):
        for line in path.read_bytes().splitlines():
            # A process that was killed may have left half a line.
            with suppress(msgspec.DecodeError):
                yield decoder.decode(line)


class Attribution:
    def __init__(self, environment: Environment, root: Path, command: str) -> None:
        self._environment = environment
        self._root = root
        self._command = command
        paths = environment.files.disk.tree(root).files()
        self._own = {str(path): path for path in paths if set(SITE_NAMES).isdisjoint(path.relative_to(root).parts)}
        self._site = cache(partial(PythonEnvironment, environment.files))
        self._uses = cache(self._uses_of)
        self._owner = cache(self._owner_of)
        # Those that cause warnings which no change to the project's code would end.
        self.libraries_at_fault: set[str] = set()
        # The messages for which no line of the project was found.
        self.unplaced: set[str] = set()

    def warning(self, event: WarningEvent) -> RecordedWarning | None:
        """None if the project's code is not the cause."""
        frames = event.frames
        own = [index for index, frame in enumerate(frames) if frame.path in self._own]
        # A function of the project that warns at its own line is not the cause: its caller is.
        warns_itself = own[:1] == [0] and not event.is_compiled
        callers = own[1:] if warns_itself else own
        cause = event.blamed if event.blamed in callers else next(iter(callers), len(frames))
        packages = [each for frame in frames[:cause] if (each := self._owner(frame, event.language))]
        is_indirect = cause != event.blamed and not warns_itself
        culprit = self._library_at_fault(event, packages) if is_indirect else None
        called = frames[cause - 1].function if 0 < cause < len(frames) else ""
        place = self._name(event, frames[cause], called) if callers and not culprit else None
        blames_itself = is_indirect and self._blames_itself(event)
        if blames_itself and not (place and place.word in words_of(event.message)):
            place = self._setting(event) or place
        if place is None:
            # With no frame of the project, the other library is only the runner that has started the framework.
            if culprit and (callers or not blames_itself):
                self.libraries_at_fault.add(culprit.name)
            else:
                self.unplaced.add(event.message)
            return None
        source = place.source
        package = RUNTIMES[event.language]
        version: str | None = event.runtime
        if warns_itself:
            package, version = self._environment.project_name(source.path.parent, event.language), None
        elif packages:
            package, version = packages[-1].name, packages[-1].version or ""
        return RecordedWarning(
            path=source.path.relative_to(self._root).as_posix(),
            anchor=anchor_at(source, place.name),
            is_exact=place.is_exact,
            package=package,
            version=version,
            name=_dotted_name(event, called, place.word),
            category=next((each for each in event.categories if re.search(r"\d", each)), "".join(event.categories[:1])),
            message=event.message,
            command=self._command,
        )

    def _library_at_fault(self, event: WarningEvent, packages: list[Package]) -> Package | None:
        """The library that itself uses what another package, or the runtime, deprecates."""
        if not packages:
            return None
        if event.is_compiled:
            module = "".join(re.findall(r"^(\w+)\.", event.message))
            is_runtimes = module in sys.stdlib_module_names or "Python" in words_of(event.message)
        elif event.language == "python":
            is_runtimes = self._owner(event.frames[0], "python") is None
        else:
            is_runtimes = any(re.fullmatch(r"DEP\d{4}", code) for code in event.categories)
        if is_runtimes:
            return packages[0]
        return next((each for each in packages if each.name != packages[0].name), None)

    def _blames_itself(self, event: WarningEvent) -> bool:
        """Whether a Python library's warning names one of that library's own lines."""
        if event.language != "python" or event.is_compiled or event.blamed is None:
            return False
        issuer, blamed = (self._owner(event.frames[index], "python") for index in (0, event.blamed))
        return issuer is not None and issuer == blamed

    def _setting(self, event: WarningEvent) -> _Site | None:
        """A framework warns of a setting while it loads them all. The one module that assigns it is the cause."""
        for word in re.findall(r"\b[A-Za-z]+_\w+", event.message)[:1]:
            pattern = re.compile(rb"(?m)^%b\b *[:=]" % encode(word))
            paths = self._environment.files.found(Search(self._root, "python", (word, pattern)))
            uses = self._uses(paths[0]) if len(paths) == 1 else None
            if uses and (found := pattern.search(uses.source.text.data)):
                return _Site(uses.source, uses.source.node_at(Span(found.start(), found.start() + len(word))), True)
        return None

    def _name(self, event: WarningEvent, frame: StackFrame, called: str) -> _Site | None:
        """The name in the frame's statement that the warning is about."""
        uses = self._uses(self._own[frame.path])
        if uses is None or not 0 < frame.line <= len(uses.source.text.line_starts):
            return None
        source = uses.source
        expression = _expression(source, frame, event.language)
        name = expression.parent if expression.type == "new" and expression.parent else expression
        while inner := next(filter(None, (field(name, each) for each in _NAMING_FIELDS)), None):
            name = inner
        if frame.column is not None and name.child_count == 0 and reference_at(uses, name):
            return _Site(source, name, True)
        head, words = head_of(statement_of(source, expression)), words_of(event.message)

        def likelihood(node: Node) -> tuple[bool, ...]:
            reference, word = reference_at(uses, node), source.string(node)
            is_called = reference is not None and source.call(reference.expression) is not None
            is_here = span_of(expression).contains(span_of(node)) and node.start_point.row + 1 == frame.line
            return word in called.split("."), word in words, is_here, is_called

        leaves = (node for node in descendants(source.node_at(head)) if head.contains(span_of(node)))
        names = [node for node in leaves if node.type.endswith("identifier") and reference_at(uses, node)]
        return _Site(source, max(names, key=likelihood), False) if names else None

    def _uses_of(self, path: Path) -> FileUses | None:
        source = self._environment.files.optional(path)
        return FileUses(source) if isinstance(source, Source) else None

    def _owner_of(self, frame: StackFrame, language: Language) -> Package | None:
        """None for the project's own files and the runtime's. The run may have had any environment."""
        path, top = Path(frame.path), frame.module.partition(".")[0]
        if frame.path in self._own or not (path.is_absolute() and path.name):
            return None
        if language != "python":
            return self._environment.owner(path, language)
        # The module's name says how far above its file the import path is.
        depth = frame.module.count(".") + (path.stem == "__init__")
        site = path.parents[min(depth, len(path.parents) - 1)]
        owner = self._site(site).owner(path) or self._environment.owner(path, language, self._root)
        is_runtimes = top in sys.stdlib_module_names or (site / "os.py").exists()
        return owner or (None if is_runtimes or not top else Package(top, None, site, language))


def _expression(source: Source, frame: StackFrame, language: Language) -> Node:
    """The node at the frame's position, or the first of its line if it has none."""
    text, row = source.text, frame.line - 1
    if frame.column is None:
        start = text.line_span(row).start + len(text.indent_at(text.line_span(row).end))
    else:
        start = text.offset(row, frame.column, "utf-8" if language == "python" else "utf-16")
    end = text.offset(frame.end_line - 1, frame.end_column or 0, "utf-8") if frame.end_line else start
    return source.node_at(Span(start, max(end, start + 1)))


def _dotted_name(event: WarningEvent, called: str, written: str) -> str:
    """What follows the package in the rule's id: Node's code, else the name that a notice would have."""
    if event.language != "python":
        return next((code for code in event.categories if re.fullmatch(r"\w+", code)), written)
    for ending in _CONSTRUCTORS:
        called = called.removesuffix(ending)
    return called if called.rpartition(".")[2] == written and "<" not in called else written
