"""Moves the names of a module that is going to the modules where the catalogue finds them."""

from typing import NamedTuple

from msgspec.structs import replace

from lastcall.deprecations.catalogue import home_of, hosts_of, private_home
from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.deprecations.matching import matches_at
from lastcall.fixes.changes.homes import usual_home
from lastcall.fixes.changes.renames import move_import
from lastcall.fixes.hosts import host_reason, require_version, target_reason
from lastcall.model import Withheld
from lastcall.packs.catalogue import Catalogue
from lastcall.syntax.names import ImportItem, ImportStatement
from lastcall.versions import sort_key


class _Move(NamedTuple):
    draft: Draft
    symbol: str
    since: str | None
    # Why the plugin's oldest host may lack the new home.
    too_new: str | None


def split_import(match: Match, statement: ImportStatement, prefix: str) -> Draft | Withheld:
    """The names that can move safely go first, so that a doubtful one does not hold them back."""
    if not statement.named_items:
        return Withheld("The module is imported as a whole. Import the names that are used, and each can be moved.")
    outcomes = [_move(match, item, prefix) for item in statement.named_items]
    moves = [move for move in outcomes if isinstance(move, _Move)]
    if not moves:
        return Withheld(" ".join(refusal.reason for refusal in outcomes if isinstance(refusal, Withheld)))
    if match.rule.fix == "safe":
        moves = [move for move in moves if not (move.draft.reasons or move.too_new)] or moves
    together = Draft(_title([move.symbol for move in moves]))
    for move in moves:
        together.absorb(move.draft)
    needs = max((move.since or "0" for move in moves if move.too_new), key=sort_key, default=None)
    return require_version(match, needs, together) or together


def _move(match: Match, item: ImportItem, prefix: str) -> _Move | Withheld:
    context, rule = match.context, match.rule
    own = match.but(code=match.source.item_reference(item), item=item, symbol=f"{match.name}#{item.name}")
    if any(other.rule.has_change for other in matches_at(context, own.reference)):
        return Withheld(f"`{item.name}` has a finding of its own.")
    home = home_of(context.index, match.name, item.name or "", None, hosts_of(context), rule)
    if home is None or not home.export.module.startswith(prefix):
        return _no_home(context.pack.catalogue, item.name or "")
    if out_of_reach := target_reason(context, home.export.history.since):
        return Withheld(out_of_reach)
    draft = Draft("", reasons=[home.doubt] if home.doubt else [])
    too_new = host_reason(context, replace(rule, needs=home.export.history.since))
    symbol = usual_home(own, home.export.symbol)
    return move_import(own, item, symbol, draft) or _Move(draft, symbol, home.export.history.since, too_new)


def _no_home(catalogue: Catalogue | None, name: str) -> Withheld:
    if catalogue and (private := private_home(catalogue, name)):
        return Withheld(f"`{name}` has no public home: {private} exports it, but has no declarations.")
    return Withheld(f"`{name}` has no new home.")


def _title(symbols: list[str]) -> str:
    modules = sorted({symbol.partition("#")[0] for symbol in symbols})
    what = symbols[0].partition("#")[2] if len(symbols) == 1 else f"{len(symbols)} names"
    return f"Import {what} from {modules[0] if len(modules) == 1 else f'{len(modules)} other subpaths'}"
