"""What the removed modules need beyond a table of new names."""

from collections.abc import Iterator

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.fixes.changes import declared_change
from lastcall.model import Withheld
from lastcall.packs import symbols
from lastcall.packs.schema import listed
from lastcall.sdks.neko.result_traps import traps
from lastcall.syntax.document import field, replacement
from lastcall.syntax.names import ImportStatement, NewItem
from lastcall.syntax.python.nodes import last_name
from lastcall.syntax.terms import Import, Member
from lastcall.text import insertion

# These lost only some of their names, so a star import of them stays.
_STILL_THERE = ("plugin._types", "plugin.sdk")


def from_the_sdk(match: Match) -> Iterator[Match]:
    """A name that comes by way of the plugin's own module is reported, and fixed, in that module."""
    if not match.context.value(match.reference.term).via_own_name:
        yield match


def moved(match: Match) -> Draft | Withheld:
    if star := _star_import(match):
        return _spelled_out(match, star)
    if match.reference.role == "module":
        return Withheld("The names of this module went to different places, so each has a fix of its own, or none.")
    return declared_change(match)


def new_result(match: Match) -> Draft | Withheld:
    draft = moved(match)
    if isinstance(draft, Draft):
        draft.reasons += traps(match.context)
    return draft


def entry_by_keyword(match: Match) -> Draft | Withheld:
    """The new entry decorator takes its id by keyword only."""
    draft, source = moved(match), match.source
    if isinstance(draft, Withheld) or _star_import(match):
        return draft
    for use in source.uses_of(match.item.local_node) if match.item else [match.reference.expression]:
        parent = use.parent
        is_member = parent and field(parent, "object") == use and last_name(source, parent) == "entry"
        call = source.call(parent if parent and is_member else use)
        if call and (first := call.argument(0)):
            draft.edit(source, insertion(first.node.start_byte, "id="))
    return draft


def _star_import(match: Match) -> ImportStatement | None:
    """The `import *` that the match is, or that its name comes from."""
    reference = match.reference
    if reference.statement:
        return None if reference.statement.items else reference.statement
    if reference.role != "name" or match.source.variable(reference.node):
        return None
    stars = (statement for statement in match.source.imports_with("plugin") if not statement.items)
    return next((star for star in stars if _exports(match, star, match.symbol)), None)


def _exports(match: Match, star: ImportStatement, symbol: str) -> bool:
    term = Member(Import(star.module or ""), symbols.last_name(symbol))
    return match.context.evidence(term, symbol) == "proven"


def _spelled_out(match: Match, star: ImportStatement) -> Draft | Withheld:
    """A name that only moved is imported from its new module. The others are named, for a fix of their own."""
    source, old = match.source, star.module or ""
    wanted: dict[str, dict[NewItem, None]] = {}
    for rule in (each for each in match.context.pack.rules if each.id == match.rule.id):
        for symbol in listed(rule.symbol):
            name = symbols.last_name(symbol)
            is_used = any(use.role == "name" and not source.variable(use.node) for use in source.references(name))
            if is_used and _exports(match, star, symbol):
                module, _, new = (rule.renamed(symbol) or "").partition("#")
                wanted.setdefault(module if new == name else old, {})[NewItem(name, name)] = None
    if not wanted:
        return Withheld("This file uses none of the module's names. Remove the import, unless other files rely on it.")
    lines = [source.string(star.node)] if old in _STILL_THERE else []
    lines += [source.import_writer.import_text(module, [*items], None) or "" for module, items in wanted.items()]
    start = star.node.start_byte
    separator = source.text.newline + source.text.indent_at(start) if source.text.starts_line(start) else "; "
    draft = Draft("Import the names that this file uses").edit(source, replacement(star.node, separator.join(lines)))
    return draft.review("Other files may rely on further names that `*` brought in.")
