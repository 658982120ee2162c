"""The TTS helpers, which stay supported when they are given prepared preferences."""

from collections.abc import Iterator
from itertools import pairwise

from tree_sitter import Node

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.fixes.changes.awaits import allow_await
from lastcall.fixes.changes.uses import at_every_use, uses_of_import
from lastcall.model import Withheld
from lastcall.syntax.document import descendants, field, replacement, within
from lastcall.syntax.terms import VariableName
from lastcall.syntax.typescript import layout
from lastcall.syntax.typescript.nodes import FUNCTIONS, parameters
from lastcall.text import Edit, insertion

_NEW = "buildSystemPromptHintAsync"
_PREPARED = "preparedTtsPreferences"
_UPGRADE = "This plugin needs a newer OpenClaw. Upgrade the host."
_USUAL_NAMES = ("api", "runtime", "rt", "core")


def unprepared(match: Match) -> Iterator[Match]:
    uses = [*uses_of_import(match)] if match.reference.role == "import" else [match]
    if not uses or not all(map(_is_prepared, uses)):
        yield match


def await_prompt_hint(match: Match) -> Draft | Withheld:
    source, call = match.source, match.call
    if match.reference.role == "import":
        return at_every_use(match, lambda use: Draft(f"Await {_NEW}") if _is_prepared(use) else await_prompt_hint(use))
    runtime = _runtime_in_scope(match)
    if call is None or match.via_own_name or runtime is None:
        return Withheld("The fix needs a direct call, with the plugin's `api` or runtime in scope.")
    method = f"{runtime}.tts.{_NEW}"
    awaiting, guard = source.expression_writer.awaiting(call), _guard(match, method)
    if awaiting is None or guard is None:
        return Withheld("There is no place here for an `await` and a test of the host. Make the call beforehand.")
    draft = Draft(f"Await {_NEW}").edit(source, *guard, *awaiting, replacement(match.reference.expression, method))
    if match.item:
        draft.of(source).dropped_uses.append((match.item, match.reference.node))
    return allow_await(match, draft) or draft


def _is_prepared(match: Match) -> bool:
    if match.call is None:
        return False
    if match.name == "resolveTtsPrefsPath":
        return len(match.call.arguments) > 1
    options = match.call.argument(2)
    objects = match.context.value(options.value).definitions if options else ()
    return any(match.context.resolver.declared(each, _PREPARED) is not None for each in objects)


def _runtime_in_scope(match: Match) -> str | None:
    source, node = match.source, match.reference.node
    functions = (outer for outer in source.ancestors(node) if outer.type in FUNCTIONS)
    declared = (inner for function in functions for each in parameters(function) for inner in descendants(each))
    for name in dict.fromkeys([*(source.string(each) for each in declared if source.binding(each)), *_USUAL_NAMES]):
        variable = source.variable(node, name)
        if variable and variable.bindings[0].node.start_byte < node.start_byte:
            for root, path in (("@runtime", name), ("@api", f"{name}.runtime")):
                if match.context.evidence(VariableName(node, name), root):
                    return path
    return None


def _guard(match: Match, method: str) -> list[Edit] | None:
    """The member is optional, and the guide wants an error where it is missing."""
    source, node = match.source, match.reference.node
    if any(source.mentions(code, [_NEW]) for code, _ in source.tried_before(node)):
        return []
    chain = [node, *source.ancestors(node)]
    inner, outer = next(((a, b) for a, b in pairwise(chain) if _holds_code(b)), (node, node))
    end = ";" if b";" in source.text.data else ""
    error = f"throw new Error({layout.quoted(source, _UPGRADE)}){end}"
    if outer.type in FUNCTIONS:
        if not within(node, field(outer, "body")):
            return None
        return [
            insertion(inner.start_byte, f"{{ if (!{method}) {error.rstrip(';')}; return "),
            insertion(inner.end_byte, f"{end} }}"),
        ]
    lead = source.text.newline + source.text.indent_at(inner.start_byte)
    if not source.text.starts_line(inner.start_byte):
        return [insertion(inner.start_byte, f"if (!{method}) {error.rstrip(';')}; ")]
    return [insertion(inner.start_byte, f"if (!{method}) {{{lead}{layout.indent_unit(source)}{error}{lead}}}{lead}")]


def _holds_code(node: Node) -> bool:
    return node.type in ("program", "statement_block") or node.type in FUNCTIONS
