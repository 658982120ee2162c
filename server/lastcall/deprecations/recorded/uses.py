"""Turns recorded warnings into uses of libraries."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from tree_sitter import Node

from lastcall.deprecations import sentences
from lastcall.deprecations.notice import Notice
from lastcall.deprecations.notices.known import LibraryUse
from lastcall.deprecations.notices.uses import FileUses, ResolvedUse
from lastcall.deprecations.reader import Reader
from lastcall.deprecations.recorded.anchors import RecordedWarning, head_of, located, statement_of
from lastcall.deprecations.recorded.matches import words_of
from lastcall.project.environment.runtimes import is_runtime
from lastcall.syntax.document import span_of
from lastcall.syntax.names import Reference
from lastcall.syntax.source import Source


def recorded_uses(warnings: Sequence[RecordedWarning], uses: FileUses, reader: Reader) -> Iterator[LibraryUse]:
    """The provider for those of a file's warnings whose statements are still there."""
    source = uses.source
    for warning in warnings:
        node = located(source, warning.anchor)
        reference = reference_at(uses, node) if node else None
        if node is None or reference is None or source.expects_deprecation(node):
            continue
        notice = _notice(warning, source, reference)
        resolved = next(_resolved(uses, reference), None)
        if resolved and resolved.alternatives:
            use = resolved.alternatives[0]
            [notice] = reader.with_changes((notice,), source.path, use)
            found = uses.noticed(reference, use, notice)
        else:
            found = uses.found(reference, f"{warning.package}#{reference.name}", notice)
        yield found._replace(extent=found.span if warning.is_exact else head_of(statement_of(source, node)))


def reference_at(uses: FileUses, name: Node) -> Reference | None:
    modules = (each.reference for each in uses.imports)
    return uses.source.reference(name) or next((each for each in modules if _holds(each, name)), None)


def _holds(module: Reference, name: Node) -> bool:
    return span_of(module.node).contains(span_of(name))


def _resolved(uses: FileUses, reference: Reference) -> Iterator[ResolvedUse]:
    if reference.role == "module":
        return (each for each in uses.imports if each.reference == reference)
    return iter(uses.at(reference))


def _notice(warning: RecordedWarning, source: Source, reference: Reference) -> Notice:
    text, words = sentences.plain(warning.message), words_of(warning.message)
    # In a library's sentence, a version of Python is no deadline. In Python's own, it is.
    is_own_version = is_runtime(warning.package, source.language)
    removal = sentences.removal_in(re.sub(r"\b(Python|Node(\.js)?) ", "", text) if is_own_version else text)
    call = source.call(reference.expression) if reference.role in ("member", "name") else None
    keywords = [each.keyword for each in source.keywords(call) if each.keyword in words] if call else []
    argument = keywords[0] if len(keywords) == 1 else None
    return Notice(
        package=warning.package,
        name=f"{warning.name}.{argument}" if argument else warning.name,
        text=text,
        path=Path(),
        line=0,
        is_own=warning.version is None,
        is_recorded=True,
        removed_in=removal.version or sentences.version_in_class_name(warning.category, warning.package),
        removed_after=removal.last_day,
        argument=argument,
        is_whole=argument is None and _says_whole(text, reference.name),
    )


def _says_whole(text: str, name: str) -> bool:
    """Whether the text is about the name itself, as in "`shop.tally()` is deprecated", and not about a value."""
    subject = rf"^(?:The )?(?:\w+ )?\W*[\w.]*\b{re.escape(name)}\W*(?:function |method |class |property )?"
    return re.match(rf"{subject}(?:is|was|has been|will be) ", text) is not None
