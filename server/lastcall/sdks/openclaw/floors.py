"""Code that uses a replacement which the plugin's oldest host lacks."""

from collections.abc import Iterator

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.fixes.hosts import host_reason, raise_floors, target_reason
from lastcall.model import Withheld


def floor_too_old(match: Match) -> Iterator[Match]:
    project, pack, source = match.context.project, match.context.pack, match.source
    has_say = project.floor(pack) is not None or (project.kind(pack) == "plugin" and _may_declare(match))
    if project.versions(pack).target and (lacking := target_reason(match.context, match.rule.needs)):
        match = match.but(message=f"$name is not in the target. {lacking}", severity="error")
    elif not has_say or host_reason(match.context, match.rule) is None:
        return
    # A missing named import fails as the module loads. Anything else may be tested for first.
    if match.item and match.item.statement.form != "pattern":
        if match.reference.role == "import":
            yield match
    elif match.call and "?." not in source.text[match.call.callee.end_byte, match.call.node.end_byte][:2]:
        tests = (code for code, _ in source.tried_before(match.reference.node))
        names = [match.name, source.string(match.reference.node)]
        if not any(source.mentions(code, names) for code in tests):
            yield match


def declare_floor(match: Match) -> Draft | Withheld:
    """The engine raises the floor for every fix that needs a newer host, so this one has nothing else to do."""
    if not _may_declare(match):
        return Withheld("There is no `package.json` whose floor could rise. Check the host setting.")
    return Draft("Raise the minimum host version")


def _may_declare(match: Match) -> bool:
    return bool(raise_floors(match.context, match.rule.needs or "0", Draft("")))
