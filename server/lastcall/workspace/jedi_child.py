"""The jedi child process: reads one request a line, and writes what the other files pass or derive."""

import os
import queue
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

import jedi
import msgspec
from jedi.api.classes import Name
from tree_sitter import Node

from lastcall.project.disk import read_text
from lastcall.syntax.document import field
from lastcall.syntax.python.nodes import unwrapped
from lastcall.syntax.python.source import PythonSource
from lastcall.syntax.terms import ParameterOf
from lastcall.workspace.jedi_client import STUBS, Kind, Question, Request


class _NoPackages(jedi.InterpreterEnvironment):  # type: ignore[misc]
    """Keeps jedi from starting a project's interpreter and from importing anything compiled."""

    def get_sys_path(self) -> list[str]:
        return []


class _User:
    """A file that may use the definition in question."""

    def __init__(self, question: Question, path: Path) -> None:
        self.question = question
        self.source = PythonSource(path, read_text(path))
        # A project given outright, so that none is loaded from a .jedi folder.
        project = jedi.Project(question.root, sys_path=[str(STUBS), question.root], smart_sys_path=False)
        self.script = jedi.Script(str(self.source.text), path=path, project=project, environment=_NoPackages())

    def kinds(self, parameter: ParameterOf | None) -> Iterator[Kind]:
        source = self.source
        for reference in source.references(self.question.called):
            if reference.role not in ("name", "member") or not any(map(self._is_meant, self._infer(reference.node))):
                continue
            if parameter is None:
                heir = reference.expression.parent.parent if reference.expression.parent else None
                if heir and heir.type == "class_definition":
                    yield Kind(source.string(field(heir, "name")), str(source.path))
            elif call := source.call(reference.expression):
                by_position = None if parameter.position is None else call.argument(parameter.position)
                argument = by_position or call.argument(parameter.name)
                if argument or call.has_unpacked:
                    names = self._infer(unwrapped(argument.value)) if argument else []
                    yield from [self._kind(name) for name in names if name.name != "NoneType"] if names else [Kind()]

    def _infer(self, node: Node) -> list[Name]:
        if node.type not in ("identifier", "attribute", "call", "subscript", "none"):
            return []
        line, column = self.source.text.position(node.end_byte, "utf-32")
        return list(self.script.infer(line + 1, column))

    def _is_meant(self, name: Name) -> bool:
        return bool(name.name == self.question.called and name.module_path == Path(self.question.path))

    def _kind(self, name: Name) -> Kind:
        path = name.module_path
        if path is None or name.type != "instance":
            return Kind()
        if path.is_relative_to(STUBS):
            return Kind(name.name, module=name.module_name)
        return Kind(name.name, str(path)) if path.is_relative_to(self.question.root) else Kind()


def _parameter(question: Question) -> ParameterOf | None:
    source = PythonSource(Path(question.path), read_text(Path(question.path)))
    scope: Node | None = source.root
    for name in question.names:
        variable = source.declared(scope, name) if scope else None
        scope = variable.bindings[-1].node.parent if variable else None
    variable = source.declared(scope, question.parameter) if scope else None
    term = variable.bindings[0].term if variable else None
    return term if isinstance(term, ParameterOf) else None


def answer(request: Request) -> list[Kind]:
    question = request.question
    parameter = _parameter(question) if question.parameter else None
    if question.parameter and parameter is None:
        return []
    return list(dict.fromkeys(kind for path in request.users for kind in _User(question, Path(path)).kinds(parameter)))


def main() -> None:
    jedi.settings.auto_import_modules = []
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        for line in sys.stdin.buffer:
            requests.put(line)
        # The parent is gone. jedi may be deep in an inference, and has nothing to save.
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        request = msgspec.json.decode(requests.get(), type=Request)
        try:
            kinds = answer(request)
        except Exception:  # jedi raises all sorts on unusual code, which then stays unknown
            kinds = []
        sys.stdout.buffer.write(msgspec.json.encode(kinds) + b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
