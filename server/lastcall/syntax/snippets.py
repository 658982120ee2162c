"""Reads the pieces of code that packs write: templates and new values."""

import builtins
from pathlib import Path

from lastcall.model import Language
from lastcall.syntax import open_document
from lastcall.syntax.document import descendants, parts
from lastcall.syntax.source import Source
from lastcall.text import Text

_FILE_NAMES = {"python": "snippet.py", "typescript": "snippet.ts"}
_SCRIPT_GLOBALS = """
AbortController AbortSignal AggregateError Array ArrayBuffer Atomics BigInt BigInt64Array BigUint64Array Blob Boolean
BroadcastChannel Buffer CompressionStream CustomEvent DOMException DataView Date DecompressionStream Error EvalError
Event EventTarget File FinalizationRegistry Float32Array Float64Array FormData Function Headers Infinity Int16Array
Int32Array Int8Array Intl Iterator JSON Map Math MessageChannel MessageEvent MessagePort NaN Number Object Promise Proxy
RangeError ReadableStream ReferenceError Reflect RegExp Request Response Set SharedArrayBuffer String Symbol SyntaxError
TextDecoder TextDecoderStream TextEncoder TextEncoderStream TransformStream TypeError URIError URL URLSearchParams
Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakRef WeakSet WebAssembly WebSocket Worker WritableStream
__dirname __filename arguments atob btoa cancelAnimationFrame clearImmediate clearInterval clearTimeout console crypto
decodeURI decodeURIComponent document encodeURI encodeURIComponent escape eval exports fetch global globalThis history
isFinite isNaN localStorage location module navigator parseFloat parseInt performance process queueMicrotask
requestAnimationFrame require self sessionStorage setImmediate setInterval setTimeout structuredClone undefined unescape
window
"""
# The names that need no import.
_GLOBALS = {
    "python": frozenset([*dir(builtins), "__file__", "self"]),
    "typescript": frozenset(_SCRIPT_GLOBALS.split()),
}


def _parsed(language: Language, code: str) -> Source:
    snippet = open_document(Path(_FILE_NAMES[language]), Text.of(code))
    assert isinstance(snippet, Source)
    return snippet


def is_expression(language: Language, code: str) -> bool:
    return not _parsed(language, f"({code})").root.has_error


def is_primary(language: Language, expression: str) -> bool:
    """Whether the expression can stand beside any operator without parentheses."""
    snippet = _parsed(language, f"({expression})")
    node = snippet.root
    for _ in ("statement", "parentheses", "expression"):
        node = next(iter(parts(node)), node)
    return snippet.is_primary(node)


def is_global(language: Language, name: str) -> bool:
    return name in _GLOBALS[language]


def unknown_names(language: Language, code: str) -> list[str] | None:
    """The names in the code that need an import. None if it does not parse."""
    names = free_names(language, code)
    return None if names is None else [name for name in names if not is_global(language, name)]


def free_names(language: Language, code: str) -> list[str] | None:
    """The variables that an expression or statement reads and does not declare. None if it is neither."""
    snippet = _parsed(language, f"({code})" if is_expression(language, code) else code)
    if snippet.root.has_error:
        return None
    nodes = (node for node in descendants(snippet.root) if node.type.endswith("identifier"))
    read = (node for node in nodes if node.type != "type_identifier" and snippet.reads_variable(node))
    names = (snippet.string(node) for node in read if snippet.variable(node) is None)
    return list(dict.fromkeys(names))
