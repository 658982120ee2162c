"""Asks jedi, in a child process, what other files do with a Python function or class, and keeps the answers."""

import atexit
import logging
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct
from tree_sitter import Node

from lastcall import give_ups
from lastcall.project.files import Disk, Files
from lastcall.project.memo import Memo
from lastcall.project.search import Search
from lastcall.project.stamps import Stamps
from lastcall.syntax.document import field
from lastcall.syntax.source import Source

TIME_LIMIT_SECONDS = 20.0
# After this many deaths in a row, jedi is left alone until a file changes.
MAX_FAILURES = 2
STUBS = Path(__file__).parents[1] / "sdks" / "neko" / "stubs"
# With -P and a working folder of our own, nothing of the user's is on the child's import path.
COMMAND = [sys.executable, "-P", "-m", "lastcall.workspace.jedi_child"]

log = logging.getLogger(__name__)


class Question(Struct, frozen=True):
    """Names a definition by its place among the others, so that an answer outlives typing."""

    root: str
    path: str
    names: tuple[str, ...]
    parameter: str

    @property
    def called(self) -> str:
        return self.names[-2] if self.names[1:][-1:] == ("__init__",) else self.names[-1]


class Kind(Struct, frozen=True):
    """A class of the project (`path`) or of an SDK (`module`). With neither, something unknown."""

    name: str = ""
    path: str = ""
    module: str = ""


class Request(Struct):
    question: Question
    users: list[str]


def question_about(root: Path, source: Source, definition: Node, parameter: str) -> Question | None:
    """None for a lambda or a nested definition, which no other file can name."""
    outer = [node for node in reversed(source.ancestors(definition)) if field(node, "name") and field(node, "body")]
    names = tuple(source.string(field(node, "name")) for node in [*outer, definition])
    if not all(names) or any(node.type in source.function_types for node in outer):
        return None
    return Question(str(root), str(source.path), names, parameter)


class JediClient:
    """`answer` never waits. Jobs may run on any thread, and take turns."""

    def __init__(self) -> None:
        self._answers: Memo[list[Kind]] = Memo()
        self._turn = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None
        self._failures = 0
        self._last_reads: Stamps = {}
        self._is_shut = False

    def answer(self, question: Question) -> list[Kind]:
        return self._answers.last(repr(question)) or []

    def job(self, questions: Iterable[Question], files: Files) -> Callable[[], bool] | None:
        """Work that asks the questions with no current answer, and returns whether any answer has changed."""
        # jedi reads the disk, so only what is saved counts.
        saved = Files(files.disk)
        due = [each for each in dict.fromkeys(questions) if self._answers.current(repr(each), saved) is None]
        if not due or self._is_shut:
            return None
        requests = [
            (_request(each, files.disk), saved.stamps([Search(Path(each.root), "python").name])) for each in due
        ]
        return partial(self._settle, requests)

    def shut_down(self) -> None:
        self._is_shut = True
        self._end_child()

    def _settle(self, requests: list[tuple[Request, Stamps]]) -> bool:
        has_changed = False
        with self._turn:
            for request, reads in requests:
                if reads != self._last_reads:
                    self._last_reads, self._failures = reads, 0
                answer = self._ask(request) if request.users else []
                has_changed |= answer != self.answer(request.question)
                self._answers.keep(repr(request.question), answer, reads)
        return has_changed

    def _ask(self, request: Request) -> list[Kind]:
        if self._is_shut or self._failures >= MAX_FAILURES:
            return []
        alarm = threading.Timer(TIME_LIMIT_SECONDS, self._end_child)
        alarm.daemon = True
        try:
            child = self._child = self._child if self._child and self._child.poll() is None else self._start()
            alarm.start()
            assert child.stdin and child.stdout
            child.stdin.write(msgspec.json.encode(request) + b"\n")
            child.stdin.flush()
            answer = msgspec.json.decode(child.stdout.readline(), type=list[Kind])
        except (OSError, ValueError, msgspec.DecodeError) as error:
            log.debug("jedi gave no answer to %s: %s", request.question, error)
            give_ups.note("jedi gave no answer")
            self._failures += 1
            self._end_child()
            return []
        finally:
            alarm.cancel()
        self._failures = 0
        return answer

    def _start(self) -> subprocess.Popen[bytes]:
        atexit.register(self._end_child)
        pipe = subprocess.PIPE
        flags = 0
        if sys.platform == "win32":
            # Or else a console window opens for the child.
            flags = subprocess.CREATE_NO_WINDOW
        return subprocess.Popen(
            COMMAND, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, cwd=STUBS, creationflags=flags
        )

    def _end_child(self) -> None:
        child, self._child = self._child, None
        if child:
            child.kill()
            child.wait()
            for pipe in filter(None, (child.stdin, child.stdout)):
                with suppress(OSError):
                    pipe.close()


def _is_test(path: Path) -> bool:
    """What tests pass is a stand-in, and says nothing about the running plugin."""
    return path.name.startswith(("test_", "conftest")) or not {"test", "tests"}.isdisjoint(path.parts)


def _request(question: Question, disk: Disk) -> Request:
    root = Path(question.root)
    found = disk.tree(root).holding("python", (question.called,))
    users = (str(path) for path in sorted(found) if path.suffix == ".py" and not _is_test(path.relative_to(root)))
    return Request(question, [user for user in users if user != question.path])
