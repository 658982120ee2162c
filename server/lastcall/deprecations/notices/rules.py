"""Turns a library's notice into the same kind of rule that a pack gives, and a use of it into a match."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

from msgspec.structs import asdict, replace

from lastcall.deprecations.context import Context, Match
from lastcall.deprecations.matching import origin_of
from lastcall.deprecations.narrowing import narrowed
from lastcall.deprecations.notice import Notice, NoticeRule, is_standard
from lastcall.deprecations.notices.known import LibraryUse
from lastcall.deprecations.sentences import deprecated_since, one_line
from lastcall.model import Language
from lastcall.packs.rules import ArgumentChange, Pack, Rule
from lastcall.packs.schema import Change, PackFile, listed
from lastcall.packs.symbols import last_name
from lastcall.routes import OWN_FILE
from lastcall.syntax.names import Reference
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Import
from lastcall.versions import is_version, sort_key

_RISK = "The fix is worked out from the library's own code and words, which promise nothing."


def match_of(use: LibraryUse, source: Source, context_for: Callable[[Pack], Context]) -> Match | None:
    reference = _reference(use, source)
    if reference is None:
        return None
    cause = use.cause
    context = context_for(cause.pack if isinstance(cause, Rule) else library_pack(cause.package, source.language))
    rule = cause if isinstance(cause, Rule) else _rule(cause, context, use, reference)
    name = use.symbol if use.role == "module" else last_name(use.symbol)
    item, is_alias = origin_of(source, reference)
    is_own = is_alias or use.is_own_key
    match = Match(rule, context, use.span, use.symbol, name, use.evidence, reference, item=item, via_own_name=is_own)
    found = narrowed(match)
    return found.but(name=name) if found and isinstance(cause, Notice) and isinstance(rule.arg, int) else found


@lru_cache(maxsize=1024)
def library_pack(package: str, language: Language) -> Pack:
    """Stands for a library in settings and versions. Its rules are made one by one, so it lists none."""
    return Pack(PackFile(format=1, name=package, language=language), Path(), built_in=False)


def notice_rule(notice: Notice, pack: Pack) -> Rule:
    change = notice.change or Change()
    summary = one_line(notice.text)
    message = summary.replace("$", "$$") or "$name is deprecated."
    return NoticeRule(
        **asdict(replace(change, arg=notice.argument)),
        further=[ArgumentChange(**asdict(each)) for each in change.also],
        notice=notice,
        id=notice.name,
        pack=pack,
        examples=[],
        message=f"{message} (seen in a run)" if notice.is_recorded else message,
        note=None if summary == notice.text else notice.text,
        removed=notice.is_broken,
        removed_in=None if notice.is_broken else notice.removed_in,
        removed_after=None if notice.is_broken else notice.removed_after,
        risk=_RISK,
        source=f"{notice.path.as_uri()}#L{notice.line}" if notice.path.is_absolute() else None,
    )


def _rule(notice: Notice, context: Context, use: LibraryUse, reference: Reference) -> Rule:
    if notice.change and not _may_rewrite(notice.change, notice, context, use, reference):
        notice = replace(notice, change=None)
    module = use.symbol if use.role == "module" else None
    return _installed_rule(notice, context.pack, context.project.versions(context.pack).installed, module)


def _may_rewrite(change: Change, notice: Notice, context: Context, use: LibraryUse, reference: Reference) -> bool:
    # An operator's sign has no name to change.
    if not reference.node.is_named:
        return False
    # A fix imports the replacement, and a file cannot import from itself.
    if use.symbol.startswith(str(OWN_FILE)) and notice.argument is None and (use.role == "name" or change.imports):
        return False
    # A project fills its own old member for the sake of those who still read it.
    return not (notice.is_own and use.role == "member" and context.source.is_assigned(reference.expression))


@lru_cache(maxsize=1024)
def _installed_rule(notice: Notice, pack: Pack, installed: str | None, module: str | None) -> Rule:
    rule = notice_rule(notice, pack)
    rule.module, rule.needs = module, _needed_version(notice, installed, pack.language)
    if rule.removed_in and not notice.is_removal_ahead(notice.target or installed, pack.language):
        rule.planned, rule.removed_in = rule.removed_in, None
    return rule


def _needed_version(notice: Notice, installed: str | None, language: Language) -> str | None:
    """The oldest release that is known to have what the change writes. None if the change writes nothing new."""
    change = notice.change
    if change and notice.needs_target:
        return notice.target
    if change is None or notice.is_own or not _writes_library_name(change, language):
        return None
    # A replacement is there by the time that the old name is deprecated.
    known = (deprecated_since(notice.text), installed, notice.target)
    versions = [each for each in known if each and is_version(each, language)]
    return min(versions, key=partial(sort_key, language=language), default=None)


def _writes_library_name(change: Change, language: Language) -> bool:
    """False if the change only drops an argument, names one, or turns to Python's own library."""
    if change.template:
        return "$receiver." in change.template or not all(map(is_standard, listed(change.imports)))
    is_moved_out = language == "python" and "#" in str(change.rename) and is_standard(str(change.rename))
    return not (change.drop or change.pass_by or is_moved_out)


def _reference(use: LibraryUse, source: Source) -> Reference | None:
    """None if an edit elsewhere has changed what the text here is, as an unclosed quote does."""
    node = source.node_at(use.span)
    if use.role == "module":
        statements = source.imports_with(use.symbol.partition(".")[0])
        statement = next((each for each in statements if each.module_span == use.span), None)
        return (
            Reference("module", node, use.symbol, node, Import(use.symbol), statement=statement) if statement else None
        )
    if node.type == "string" and node.named_child_count:
        node = next((part for part in node.named_children if part.type.endswith(("_content", "_fragment"))), node)
    if not node.is_named and source.language == "python":
        return next((each for each in source.references(last_name(use.symbol)) if each.node == node), None)
    reference = source.reference(node)
    if reference and use.role == "definition":
        reference = source.definition(reference)
    return reference if reference and reference.role == use.role else None
