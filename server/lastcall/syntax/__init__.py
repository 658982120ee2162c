"""Text in, references and bindings out, with the primitives that edit them. Knows no rules."""

from pathlib import Path

from lastcall.model import Language
from lastcall.syntax.document import Document
from lastcall.syntax.embedded.component import ComponentSource
from lastcall.syntax.embedded.notebook import NotebookSource
from lastcall.syntax.manifest.json5 import JsonManifest
from lastcall.syntax.manifest.toml import TomlManifest
from lastcall.syntax.python.source import PythonSource
from lastcall.syntax.typescript.source import JavaScriptSource, TsxSource, TypeScriptSource
from lastcall.text import Text

CODE_TYPES: dict[str, type[Document]] = {
    **dict.fromkeys((".py", ".pyi"), PythonSource),
    **dict.fromkeys((".ts", ".mts", ".cts"), TypeScriptSource),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), JavaScriptSource),
    ".tsx": TsxSource,
    ".ipynb": NotebookSource,
    **dict.fromkeys((".vue", ".svelte"), ComponentSource),
}
DOCUMENT_TYPES = CODE_TYPES | {".json": JsonManifest, ".toml": TomlManifest}


def open_document(path: Path, text: Text, suffix: str | None = None) -> Document | None:
    """`suffix` stands in for that of a path which has none, such as an unsaved buffer's."""
    kind = DOCUMENT_TYPES.get(path.suffix) or DOCUMENT_TYPES.get(suffix or "")
    return kind(path, text) if kind else None


def language_of(path: Path) -> Language | None:
    return getattr(CODE_TYPES.get(path.suffix), "language", None)
