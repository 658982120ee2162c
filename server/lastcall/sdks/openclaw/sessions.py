"""Session calls whose replacement takes other options."""

from collections.abc import Iterator

from tree_sitter import Node

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.deprecations.matching import matches_at
from lastcall.fixes.changes.awaits import awaited_rename
from lastcall.fixes.changes.renames import rekeying, respell
from lastcall.fixes.changes.uses import at_every_use
from lastcall.fixes.changes.values import dropping
from lastcall.model import Withheld
from lastcall.packs.symbols import last_name
from lastcall.sdks.openclaw.absence import may_be_absent
from lastcall.sdks.openclaw.calls import functions_behind, options_of
from lastcall.syntax.document import descendants
from lastcall.syntax.terms import Argument
from lastcall.syntax.typescript import layout
from lastcall.text import Edit, insertion

_GUARD = "assertCommitAllowed"
_LISTING_OPTIONS = frozenset({"agentId", "env", "storePath", "readConsistency", "readOnly"})
_LINK_OPTIONS_AT = {"upsertSessionUpstreamLink": 1, "deleteSessionUpstreamLink": 2}


def list_entries(match: Match) -> Draft | Withheld:
    if match.reference.role == "import":
        return awaited_rename(match, _new(match))
    options = options_of(match) if match.call is None or match.call.arguments else {}
    if isinstance(options, Withheld):
        return options
    if None in options:
        return Withheld("The options hold a spread, which may pass one that the new call does not take.")
    if "agentId" not in options:
        return Withheld("The new call needs an `agentId`.")
    for key in options.keys() - _LISTING_OPTIONS:
        return Withheld(f"The new call does not take `{key}`.")
    draft = awaited_rename(match, _new(match))
    if isinstance(draft, Draft) and "readOnly" in options:
        _drop(match, options["readOnly"], draft)
    return draft


def await_upstream_link(match: Match) -> Draft | Withheld:
    draft = awaited_rename(match, _new(match))
    if isinstance(draft, Draft) and match.call and match.call.argument(_LINK_OPTIONS_AT[match.name]):
        draft.review("Of the database options, the new call takes only `env`, `path` and `initializationAgentPaths`.")
    return draft


def prepare_patch(match: Match) -> Draft | Withheld:
    if match.reference.role == "import":
        return at_every_use(match, prepare_patch)
    options = options_of(match)
    if isinstance(options, Withheld):
        return options
    update = options.get("update")
    if update is None or update.keyword_node is None or "prepare" in options:
        return Withheld("The `update` option cannot be seen in the call.")
    draft = Draft(f"Use {last_name(_new(match))}")
    draft.edit(match.source, rekeying(match.source, update.keyword_node, update.node, "prepare"))
    if None in options:
        draft.review(f"The options hold a spread. If it passes `{_GUARD}`, that must become `authority`.")
    if "takeCacheOwnership" in options:
        _drop(match, options["takeCacheOwnership"], draft.review("`takeCacheOwnership` has no counterpart."))
    return _with_authority(match, options, draft)


def passes_guard(match: Match) -> Iterator[Match]:
    """The key may sit in a conditional spread, or in a variable that holds the options."""
    source, options = match.source, match.call.argument(0) if match.call else None
    if options is None:
        return
    around = source.function_of(options.node)
    for key in source.occurrences(_GUARD, options.node):
        reference = source.reference(key)
        if reference and source.definition(reference) and source.function_of(reference.expression) == around:
            yield match.at(key)
            return
    objects = match.context.value(options.value).definitions
    if any(match.context.resolver.declared(each, _GUARD) is not None for each in objects):
        yield match


def guard_to_authority(match: Match) -> Draft | Withheld:
    options = options_of(match)
    if isinstance(options, Withheld):
        return options
    if _GUARD not in options:
        return Withheld("The guard is not always passed, and the new call requires an `authority`.")
    return _with_authority(match, options, Draft(f"Use {last_name(_new(match))}"))


def _new(match: Match) -> str:
    return match.rule.renamed(match.symbol) or ""


def _drop(match: Match, option: Argument, draft: Draft) -> None:
    draft.edit(match.source, *dropping(match.source, option)).dropped.append(option.value)


def _with_authority(match: Match, options: dict[str | None, Argument], draft: Draft) -> Draft | Withheld:
    source, guard = match.source, options.get(_GUARD)
    if guard and guard.keyword_node:
        if "authority" in options:
            return Withheld("The call already passes an `authority`.")
        if may_be_absent(match.context, guard.value):
            return Withheld("The guard may be `undefined`, and an `authority` needs a function.")
        if any(_reads_database(*found) for found in functions_behind(match, guard.value)):
            return Withheld('The guard reads the database, so it needs an authority of the kind "source".')
        key = rekeying(source, guard.keyword_node, guard.node, "assertCurrent")
        opening = f"authority: {{ kind: {layout.quoted(source, 'host')}, "
        start = guard.node.start_byte
        # An `async` before a method's name stays with it.
        head = Edit(start, key.end, opening + source.text[start, key.start] + key.text)
        draft.edit(source, head, insertion(guard.node.end_byte, " }"))
    return respell(match, match.reference, _new(match), draft) or draft


def _reads_database(there: Match, function: Node) -> bool:
    names = (node for node in descendants(function) if node.type.endswith("identifier"))
    references = filter(None, map(there.source.reference, names))
    return any(found.rule.awaited for reference in references for found in matches_at(there.context, reference))
