"""Hook types that no subpath exports any more, derived from the signature of `api.on`."""

import re

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.fixes.changes.renames import bring_in
from lastcall.model import Withheld
from lastcall.packs.schema import listed
from lastcall.packs.symbols import last_name
from lastcall.syntax.names import ImportItem
from lastcall.syntax.source import Source
from lastcall.syntax.typescript import layout
from lastcall.text import insertion

_API = ("openclaw/plugin-sdk/plugin-entry", "OpenClawPluginApi")
_HELPER = "onHook"
_NAME = re.compile(r"PluginHook(\w+?)(Event|Context|Result)")
# A context is shared by several hooks, and named for none of them.
_HOOK_WITH_CONTEXT = {
    "agent": "agent_end",
    "gateway": "gateway_start",
    "message": "message_received",
    "session": "session_start",
    "subagent": "subagent_spawned",
    "tool": "before_tool_call",
}


def derive_hook_types(match: Match) -> Draft | Withheld:
    """Replaces all of the file's hook types, so that they share one declaration of `api.on`."""
    source = match.source
    items = _imported_hook_types(match)
    if match.item not in items:
        return Withheld("The fix is offered where the type is imported by name, at the top of a file.")
    if source.has_word(_HELPER):
        return Withheld(f"The fix declares `{_HELPER}`, which means something else here.")
    draft = Draft("Derive the hook types from api.on")
    api = bring_in(source, *_API, items[0].node, draft, None, is_type=True)
    end = ";" if source.string(items[0].statement.node).endswith(";") else ""
    lines = [f"declare const {_HELPER}: {api}[{layout.quoted(source, 'on')}]"]
    for item in items:
        keyword = "export type" if item.statement.form == "export" else "type"
        lines.append(f"{keyword} {item.local} = {_derived(source, item.name or '')}")
        draft.of(source).dropped_uses.append((item, None))
    text = source.text
    at = text.after_line(text.line_of(source.top_imports[-1].node.end_byte))
    lead = "" if text.starts_line(at) else text.newline
    return draft.edit(source, insertion(at, lead + text.newline + "".join(line + end + text.newline for line in lines)))


def _imported_hook_types(match: Match) -> list[ImportItem]:
    names = {last_name(symbol) for symbol in listed(match.rule.symbol)}
    statements = (each for each in match.source.top_imports if (each.module or "").startswith("openclaw/"))
    return [item for statement in statements for item in statement.named_items if item.name in names]


def _derived(source: Source, name: str) -> str:
    parsed = _NAME.fullmatch(name)
    if parsed is None:
        return f"Parameters<typeof {_HELPER}>[0]"  # PluginHookName
    stem, role = re.sub(r"(?<!^)(?=[A-Z])", "_", parsed[1]).lower(), parsed[2]
    hook = _HOOK_WITH_CONTEXT.get(stem, stem)
    handler = f"Parameters<typeof {_HELPER}<{layout.quoted(source, hook)}>>[1]"
    if role == "Result":
        return f"Exclude<Awaited<ReturnType<{handler}>>, void>"
    return f"Parameters<{handler}>[{0 if role == 'Event' else 1}]"
