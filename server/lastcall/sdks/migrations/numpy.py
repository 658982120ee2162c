"""`array(..., copy=False)`, whose fix depends on an argument and also changes what is called."""

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.fixes.changes.renames import respell
from lastcall.fixes.changes.values import dropping
from lastcall.model import Withheld


def use_asarray(match: Match) -> Draft | Withheld:
    assert match.argument is not None
    draft = Draft("Use asarray").edit(match.source, *dropping(match.source, match.argument))
    return respell(match, match.reference, "numpy#asarray", draft) or draft
