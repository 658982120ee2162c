"""Hooks that were renamed, replaced by one that only observes, or registered in a way that never fires."""

from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from lastcall.deprecations.catalogue import newer_installed
from lastcall.deprecations.context import Context, Match
from lastcall.deprecations.drafts import Draft
from lastcall.fixes.changes import declared_change
from lastcall.model import Withheld
from lastcall.packs.schema import listed
from lastcall.sdks.openclaw.calls import functions_behind
from lastcall.syntax import lists
from lastcall.syntax.document import field, parts, replacement, span_of, within
from lastcall.syntax.source import Source
from lastcall.syntax.typescript.meaning import return_statements
from lastcall.syntax.typescript.nodes import unwrapped
from lastcall.text import Edit
from lastcall.versions import is_older

_MODEL_RESULTS = ("modelOverride", "providerOverride")
_PROMPT_RESULTS = ("appendContext", "appendSystemContext", "prependContext", "prependSystemContext", "systemPrompt")
# What `api.on` takes in the newest release that was checked.
_HOOK_NAMES = """
after_compaction after_tool_call agent_end agent_turn_prepare before_agent_finalize before_agent_reply before_agent_run
before_compaction before_dispatch before_install before_message_write before_model_resolve before_prompt_build
before_reset before_tool_call channel_pairing_requested cron_changed cron_reconciled gateway_start gateway_stop
heartbeat_prompt_contribution inbound_claim llm_input llm_output message_received message_sending message_sent
model_call_ended model_call_started reply_dispatch reply_payload_sending resolve_exec_env session_end session_start
skill_changed skill_proposal_changed skill_proposal_evaluate subagent_delivery_target subagent_ended subagent_progress
subagent_spawned tool_result_persist
"""
_TYPED_HOOKS = frozenset(_HOOK_NAMES.split())


def takes_typed_hook(match: Match) -> Iterator[Match]:
    if (event := _at_event(match)) and event.name in _TYPED_HOOKS:
        yield event


def unknown_hook(match: Match) -> Iterator[Match]:
    """Yields a hint for a name that a host newer than the pack may have."""
    event = _at_event(match)
    if event is None:
        return
    name, context = event.name, match.context
    has_rule = any(name in listed(rule.equals) for rule in context.index.by_name["on"])
    if name in _TYPED_HOOKS or has_rule or match.evidence != "proven":
        return
    if (near := name.replace(":", "_").replace(".", "_").replace("-", "_")) in _TYPED_HOOKS:
        yield event.but(message=f'"{name}" is no typed hook, so the handler never runs. Did you mean "{near}"?')
        return
    floor, newest = context.floor, context.pack.checked_against or "0"
    may_be_newer = newer_installed(context) or (floor and is_older(newest, floor.version))
    yield event.but(severity="hint") if may_be_newer and name.isidentifier() else event


def _at_event(match: Match) -> Match | None:
    """The match, moved to the call's first argument and named after it. None unless that is a known string."""
    event = match.call.argument(0) if match.call else None
    literal = match.context.resolver.literal(match.source, event.value) if event else None
    name = literal.source.literal_text(literal.node) if literal else None
    return match.at(event.value, name=name) if event and name else None


def rename_hook(match: Match) -> Draft | Withheld:
    draft = declared_change(match)
    if isinstance(draft, Draft) and _is_also_on_new_hook(match):
        draft.review(f'The same handler is already registered for "{match.rule.set}", so it would run twice.')
    return draft


def split_agent_start(match: Match) -> Draft | Withheld:
    """The old hook both chose the model and added to the prompt. Each job now has a hook of its own."""
    handler = match.call.argument(1) if match.call else None
    functions = functions_behind(match, handler.value) if handler else []
    chooses_model = any(there.source.mentions(function, _MODEL_RESULTS) for there, function in functions)
    builds_prompt = any(there.source.mentions(function, _PROMPT_RESULTS) for there, function in functions)
    if chooses_model and builds_prompt:
        return Withheld("The handler both chooses the model and adds to the prompt. Split it in two.")
    if chooses_model:
        return rename_hook(match.but(rule=replace(match.rule, set="before_model_resolve")))
    draft = rename_hook(match)
    if isinstance(draft, Draft) and not builds_prompt:
        draft.review("If the handler's result overrides the model, it belongs on `before_model_resolve` instead.")
    return draft


def observe_spawn(match: Match) -> Draft | Withheld:
    handler = match.call.argument(1) if match.call else None
    functions = functions_behind(match, handler.value) if handler else []
    if handler is None or len(functions) != 1:
        return Withheld("The handler cannot be seen, so it may veto or route the launch.")
    [(there, function)] = functions
    source, body = there.source, field(function, "body") or function
    is_block = body.type == "statement_block"
    results = [value for each in return_statements(source, function) for value in parts(each)] if is_block else [body]
    if not all(_is_nothing(value) or _is_plain_ok(source, value) for value in results):
        return Withheld("The handler's result can veto or route the launch. The new hook only observes it.")
    draft = declared_change(match)
    # The new hook's type allows no result. A handler defined elsewhere may have other callers that read it.
    if isinstance(draft, Draft) and source is match.source and within(function, handler.value):
        draft.edit(source, *(_without(source, value, body) for value in results if not _is_nothing(value)))
    return draft


def _is_also_on_new_hook(match: Match) -> bool:
    handler = match.call.argument(1) if match.call else None
    registered = match.context.once(_registered, match.symbol)
    return handler is not None and (match.rule.set, _callee_text(match.source, handler.value)) in registered


def _registered(context: Context, symbol: str) -> set[tuple[str | None, str]]:
    """Each hook name in the file, with its handler."""
    source, found = context.source, set()
    for reference in context.references_to(symbol):
        call = source.call(reference.expression)
        name, handler = (call.argument(0), call.argument(1)) if call else (None, None)
        literal = context.resolver.literal(source, name.value) if name else None
        if literal and handler:
            found.add((literal.source.literal_text(literal.node), _callee_text(source, handler.value)))
    return found


def _callee_text(source: Source, handler: Node) -> str:
    """Sees through a wrapper such as `() => stop()`."""
    node = unwrapped(handler)
    while inner := field(node, "body") or field(node, "function") or _only_part(node):
        node = unwrapped(inner)
    return "".join(source.string(node).split())


def _only_part(node: Node) -> Node | None:
    wraps = node.type in ("statement_block", "expression_statement", "return_statement", "await_expression")
    return parts(node)[0] if wraps and len(parts(node)) == 1 else None


def _is_nothing(value: Node) -> bool:
    return unwrapped(value).type == "undefined"


def _is_plain_ok(source: Source, value: Node) -> bool:
    entries = source.entries(value) or []
    return [(entry.keyword, source.literal_text(unwrapped(entry.value))) for entry in entries] == [("status", "ok")]


def _without(source: Source, result: Node, body: Node) -> Edit:
    statement = result.parent
    if result == body or statement is None:
        return replacement(result, "{}")
    if statement == parts(body)[-1]:
        return lists.deletion(source.text, span_of(statement))
    return Edit(statement.children[0].end_byte, result.end_byte, "")
