import asyncio
import re
import sys
from pathlib import Path

from lsprotocol import converters, types
from pytest_lsp import ClientServerConfig

from support.project import TODAY, code

FIX_ALL = "source.fixAll.lastcall"
VERSIONED_EDITS = {"workspace": {"workspaceEdit": {"documentChanges": True}}}

LAZY = {"textDocument": {"codeAction": {"dataSupport": True, "resolveSupport": {"properties": ["edit"]}}}}
SERVER = [sys.executable, "-P", "-m", "lastcall"]

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
PATIENCE_SECONDS = 60


def speaking(encoding):
    return VERSIONED_EDITS | {"general": {"positionEncodings": [encoding]}}


async def eventually(condition):
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not (result := condition()):
            await asyncio.sleep(0.005)
    return result


def patiently(answer):
    return asyncio.wait_for(answer, PATIENCE_SECONDS)


def codes(diagnostics):
    return [found.code for found in diagnostics]


class Editor:
    """A client of a real server process. It counts columns by itself, to check the server's."""

    def __init__(self, client, root):
        self.client = client
        self.root = root
        self.encoding = "utf-16"
        self.texts = {}
        self.versions = {}
        self.published = {}
        self.registrations = []
        self.announcements = []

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
        client = await ClientServerConfig(server_command=[*(command or SERVER), "serve", *arguments]).start()
        editor = cls(client, root)
        client.protocol.fm.features[types.CLIENT_REGISTER_CAPABILITY] = editor.registrations.append
        client.protocol.fm.features["lastcall/deadlinesChanged"] = editor.announcements.append
        client.protocol.fm.features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = editor._on_published
        editor.initialized = await client.initialize_session(
            types.InitializeParams(
                capabilities=converters.get_converter().structure(capabilities, types.ClientCapabilities),
                workspace_folders=[editor.folder(name) for name in folders],
                initialization_options=settings,
            )
        )
        editor.encoding = types.PositionEncodingKind(editor.initialized.capabilities.position_encoding).value
        return editor

    async def stop(self):
        await patiently(self.client.shutdown_session())
        await self.client.stop()

    def uri(self, name):
        return name if ":" in name else (self.root / name).as_uri()

    def folder(self, name):
        return types.WorkspaceFolder(self.uri(name), name)

    def configure(self, **settings):
        self.client.workspace_did_change_configuration(types.DidChangeConfigurationParams({"lastcall": settings}))

    def report_change(self, name):
        """As an editor does that watches files."""
        event = types.FileEvent(self.uri(name), types.FileChangeType.Changed)
        self.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))

    async def ask(self, method, **params):
        return await patiently(self.client.protocol.send_request_async(method, params))

    def open(self, name, text=None, language=""):
        """Opens `text` as an unsaved buffer, or else the file on disk."""
        self.texts[name] = Path(self.root, name).read_bytes().decode() if text is None else code(text)
        self.versions[name] = 1
        self.published.pop(self.uri(name), None)
        item = types.TextDocumentItem(self.uri(name), language, 1, self.texts[name])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def edit(self, name, start, end, new):
        """Replaces the characters from index `start` to `end`."""
        where = types.Range(self.position(name, start), self.position(name, end))
        self.texts[name] = self.texts[name][:start] + new + self.texts[name][end:]
        self.versions[name] += 1
        document = types.VersionedTextDocumentIdentifier(self.versions[name], self.uri(name))
        change = types.TextDocumentContentChangePartial(where, new)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def replace(self, name, old, new):
        start = self.texts[name].index(old)
        self.edit(name, start, start + len(old), new)

    def save(self, name):
        Path(self.root, name).write_bytes(self.texts[name].encode())
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.document(name)))

    def close(self, name):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(name)))
        del self.texts[name], self.versions[name]

    def document(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    async def diagnostics(self, name, until=lambda found: True):
        """The first diagnostics that are pushed for the current version and satisfy `until`."""

        def arrived():
            latest = self.published.get(self.uri(name))
            return latest and latest.version == self.versions.get(name) and until(latest.diagnostics) and latest

        return list((await eventually(arrived)).diagnostics)

    async def pull(self, name):
        report = await self.client.text_document_diagnostic_async(types.DocumentDiagnosticParams(self.document(name)))
        return list(report.items)

    async def hover(self, name, word):
        position = self.position(name, self.texts[name].rindex(word) + 1)
        result = await self.client.text_document_hover_async(types.HoverParams(self.document(name), position))
        return result.contents.value if result else None

    async def actions(self, name, word=None, only=None, trigger=None):
        """The actions at the last `word`, or for the whole text."""
        start = self.texts[name].rindex(word) if word else 0
        where = types.Range(self.position(name, start), self.position(name, start if word else len(self.texts[name])))
        params = types.CodeActionParams(self.document(name), where, types.CodeActionContext([], only, trigger))
        return await self.client.text_document_code_action_async(params) or []

    async def fix_all(self, name):
        for action in await self.actions(name, only=[FIX_ALL]):
            await self.apply(action)
        return self.texts[name]

    async def apply(self, action):
        """Files that the edit names and that are not open are opened for it."""
        edit = action.edit or (await self.client.code_action_resolve_async(action)).edit
        for change in edit.document_changes:
            uri = change.text_document.uri
            known = [*self.texts, *(str(path.relative_to(self.root)) for path in self.root.rglob("*"))]
            name = next(name for name in known if self.uri(name) == uri)
            assert change.text_document.version == self.versions.get(name)
            if name not in self.texts:
                self.open(name)
            spans = [(self.index(name, e.range.start), self.index(name, e.range.end), e.new_text) for e in change.edits]
            for start, end, new in sorted(spans, key=lambda span: span[:2])[::-1]:
                self.edit(name, start, end, new)

    def underlined(self, name, diagnostic):
        return self.texts[name][self.index(name, diagnostic.range.start) : self.index(name, diagnostic.range.end)]

    def position(self, name, index):
        lines = re.split(r"\r\n|\r|\n", self.texts[name][:index])
        codec, unit = _CODECS[self.encoding]
        return types.Position(len(lines) - 1, len(lines[-1].encode(codec, "surrogatepass")) // unit)

    def index(self, name, position):
        text, (codec, unit) = self.texts[name], _CODECS[self.encoding]
        start = [0, *(end.end() for end in re.finditer(r"\r\n|\r|\n", text))][position.line]
        before = text[start:].encode(codec, "surrogatepass")[: position.character * unit]
        return start + len(before.decode(codec, "surrogatepass"))

    def _on_published(self, params):
        self.published[params.uri] = params
