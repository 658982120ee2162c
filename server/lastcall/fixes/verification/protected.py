"""Ignored code, excluded files and deliberate fallbacks are not changed, not even by another finding's fix."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft, FileDraft
from lastcall.model import Place, Withheld
from lastcall.syntax.document import span_of
from lastcall.syntax.names import ImportItem
from lastcall.text import Edit


class Protected:
    """The uses in one document that must stay as they are."""

    def __init__(self, ignored: Iterable[Match], fallbacks: Iterable[Match]) -> None:
        self._why = dict.fromkeys(fallbacks, "a deliberate fallback") | dict.fromkeys(ignored, "ignored")
        self._in_order = sorted(self._why, key=lambda match: match.span)
        self._by_import: dict[ImportItem, list[Match]] = defaultdict(list)
        for match in self._in_order:
            if match.item:
                self._by_import[match.item].append(match)

    def respect(self, match: Match, draft: Draft) -> Withheld | None:
        """Refuses a draft that changes protected code, and makes any other keep the imports that this code needs."""
        if other := self.changed_by(match, draft):
            line = other.context.document.text.line_of(other.span.start) + 1
            return Withheld(f"The fix would also change `{other.name}` on line {line}, which is {self._why[other]}.")
        if file := draft.files.get(match.context.document.path):
            file.kept.update(item for item, _ in file.dropped_uses if item in self._by_import)
        return None

    def changed_by(self, match: Match, draft: Draft) -> Match | None:
        """The first protected use that the fix of `match` would change."""
        file = draft.files.get(match.context.document.path)
        if file is None or not self._why:
            return None
        for other in self._changed(match, file):
            # Two rules on one word are two findings, and a comment may hide just one.
            if other.span != match.span or other.rule.code == match.rule.code:
                return other
        return None

    def _changed(self, match: Match, file: FileDraft) -> Iterable[Match]:
        for item, use in file.dropped_uses:
            for other in self._by_import.get(item, ()):
                # An ignored import stands for its uses, without which it would have no purpose.
                if use is None or (other.reference.role == "import" and other.rule.code == match.rule.code):
                    yield other
        for edit in file.edits:
            yield from (other for other in self._under(edit) if not _is_carried(other, edit))
            # With its module, an import statement changes the meaning of all its names.
            for item, uses in self._by_import.items():
                if item.statement.module and item.statement.module_span.contains(edit.span):
                    yield from uses

    def _under(self, edit: Edit) -> Iterable[Match]:
        index = bisect_left(self._in_order, edit.end, key=lambda match: match.span.start)
        while index and self._in_order[index - 1].span.end > edit.start:
            index -= 1
            yield self._in_order[index]


def excluded_file(match: Match, draft: Draft) -> Withheld | None:
    """A fix is all of its edits or none, so one excluded file holds back the rest."""
    here = match.context.document
    for file in draft.files.values():
        document = file.document
        if document.path != here.path and file.edits and match.context.project.is_excluded(document.path):
            places = (
                Place(here.path, here.text, match.span, f"`{match.name}`"),
                Place(document.path, document.text, file.edits[0].span, document.path.name),
            )
            return Withheld(f"The fix would also change {document.path.name}, which the settings exclude.", places)
    return None


def _is_carried(use: Match, edit: Edit) -> bool:
    """Whether the edit only takes the use along, as a template does its arguments."""
    whole = use.call.node if use.call else use.code.expression if use.code else None
    return whole is not None and edit.span.contains(span_of(whole)) and use.source.string(whole) in edit.text
