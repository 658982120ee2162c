"""What an editor does, on top of `Wire`: files by name, and answers as lsprotocol's types, which checks their form."""

import asyncio
import json
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote

from lsprotocol import converters, types
from pygls.exceptions import JsonRpcException

from support.project import TODAY, code
from support.wire import PATIENCE_SECONDS as PATIENCE_SECONDS
from support.wire import SERVER as SERVER
from support.wire import Wire

FIX_ALL = "source.fixAll.lastcall"
VERSIONED_EDITS = {"workspace": {"workspaceEdit": {"documentChanges": True}}}
LAZY = {"textDocument": {"codeAction": {"dataSupport": True, "resolveSupport": {"properties": ["edit"]}}}}

_CONVERTER = converters.get_converter()
typed, plain = _CONVERTER.structure, _CONVERTER.unstructure


def speaking(encoding):
    return VERSIONED_EDITS | {"general": {"positionEncodings": [encoding]}}


async def eventually(condition):
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not (result := condition()):
            await asyncio.sleep(0.005)
    return result


def codes(diagnostics):
    return [found.code for found in diagnostics]


class Editor:
    def __init__(self, wire, root):
        self.wire = wire
        self.root = root

    @classmethod
    async def start(
        cls,
        root,
        capabilities=VERSIONED_EDITS,
        settings=None,
        arguments=("--today", TODAY),
        command=None,
        folders=("",),
    ):
        """`folders` are the workspace folders, relative to `root`."""
        editor = cls(Wire(command or SERVER, ("serve", *arguments), answers={}), root)
        listed = [editor.folder(name) for name in folders]
        editor.wire.initialize(capabilities=capabilities, workspaceFolders=listed, initializationOptions=settings)
        return editor

    async def stop(self):
        with self.wire:
            await self.request("shutdown")
            self.wire.notify("exit")
            assert self.wire.status() == 0

    @property
    def texts(self):
        """By the name that each was opened with."""
        return {self._name(uri): text for uri, text in self.wire.texts.items()}

    @property
    def messages(self):
        return [each["message"] for each in self.wire.all_sent(types.WINDOW_SHOW_MESSAGE)]

    @property
    def refreshes(self):
        return len(self.wire.all_sent(types.WORKSPACE_DIAGNOSTIC_REFRESH))

    def uri(self, name):
        return name if ":" in name else (self.root / name).as_uri()

    def folder(self, name):
        return {"uri": self.uri(name), "name": name}

    def document(self, name):
        return {"uri": self.uri(name)}

    def configure(self, **settings):
        self.wire.notify(types.WORKSPACE_DID_CHANGE_CONFIGURATION, {"settings": {"lastcall": settings}})

    def report_change(self, name):
        """As an editor does that watches files."""
        event = {"uri": self.uri(name), "type": types.FileChangeType.Changed}
        self.wire.notify(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, {"changes": [event]})

    async def request(self, method, **params):
        """The result as plain data."""
        answer = await asyncio.to_thread(self.wire.ask, method, params or None)
        if error := answer.get("error"):
            raise JsonRpcException(error["message"], error["code"])
        return answer["result"]

    async def ask(self, method, **params):
        """The result, with attributes for its keys."""
        result = await self.request(method, **params)
        return json.loads(json.dumps(result), object_hook=lambda fields: SimpleNamespace(**fields))

    def open(self, name, text=None, language=""):
        """Opens `text` as an unsaved buffer, or else the file on disk."""
        text = Path(self.root, name).read_bytes().decode() if text is None else code(text)
        self.wire.open(self.uri(name), text, language)

    def edit(self, name, start, end, new):
        self.wire.edit(self.uri(name), start, end, new)

    def replace(self, name, old, new):
        start = self.texts[name].index(old)
        self.edit(name, start, start + len(old), new)

    def save(self, name):
        Path(self.root, name).write_bytes(self.texts[name].encode())
        self.wire.notify(types.TEXT_DOCUMENT_DID_SAVE, {"textDocument": self.document(name)})

    def close(self, name):
        self.wire.close_document(self.uri(name))

    async def diagnostics(self, name, until=lambda found: True):
        """The first that are pushed for the current version and satisfy `until`. After a key, those have only moved."""
        shape = list[types.Diagnostic]
        found = await asyncio.to_thread(self.wire.diagnostics, self.uri(name), lambda found: until(typed(found, shape)))
        return typed(found, shape)

    async def pull(self, name):
        report = await self.request(types.TEXT_DOCUMENT_DIAGNOSTIC, textDocument=self.document(name))
        return list(typed(report, types.RelatedFullDocumentDiagnosticReport).items)

    async def hover(self, name, word):
        position = self.wire.position(self.uri(name), self.texts[name].rindex(word) + 1)
        result = await self.request(types.TEXT_DOCUMENT_HOVER, textDocument=self.document(name), position=position)
        return typed(result, types.Hover).contents.value if result else None

    async def actions(self, name, word=None, only=None, trigger=None):
        """The actions at the last `word`, or for the whole text."""
        uri, text = self.uri(name), self.texts[name]
        start, end = (text.rindex(word),) * 2 if word else (0, len(text))
        where = {"start": self.wire.position(uri, start), "end": self.wire.position(uri, end)}
        context = {"diagnostics": [], "only": only, "triggerKind": trigger}
        params = {"textDocument": self.document(name), "range": where, "context": context}
        return typed(await self.request(types.TEXT_DOCUMENT_CODE_ACTION, **params), list[types.CodeAction])

    async def resolved(self, action):
        return typed(await self.request(types.CODE_ACTION_RESOLVE, **plain(action)), types.CodeAction)

    async def fix_all(self, name):
        for action in await self.actions(name, only=[FIX_ALL]):
            await self.apply(action)
        return self.texts[name]

    async def apply(self, action):
        """Files that the edit names and that are not open are opened for it."""
        for change in (action.edit or (await self.resolved(action)).edit).document_changes:
            uri = change.text_document.uri
            assert change.text_document.version == self.wire.versions.get(uri)
            name = self._name(uri)
            if uri not in self.wire.texts:
                self.open(name)
            spans = [(self.index(name, e.range.start), self.index(name, e.range.end), e.new_text) for e in change.edits]
            for start, end, new in sorted(spans, key=lambda span: span[:2])[::-1]:
                self.edit(name, start, end, new)

    def underlined(self, name, diagnostic):
        return self.texts[name][self.index(name, diagnostic.range.start) : self.index(name, diagnostic.range.end)]

    def index(self, name, position):
        return self.wire.index(self.uri(name), position.line, position.character)

    def _name(self, uri):
        return unquote(uri.removeprefix(f"{self.root.as_uri()}/"))
