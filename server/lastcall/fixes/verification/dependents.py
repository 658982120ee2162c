"""What other code takes from a file by name is still there after a fix."""

import re
from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from lastcall.deprecations.context import Context, Match
from lastcall.deprecations.drafts import Draft, FileDraft
from lastcall.fixes.verification.comparison import BeforeAndAfter
from lastcall.fixes.verification.members import (
    CLASSES,
    declaring,
    definitions_in,
    edit_over,
    new_name,
    removes_name,
    where,
)
from lastcall.fixes.verification.mends import keep_name
from lastcall.interruptions import checkpoint
from lastcall.model import LastcallError, Withheld
from lastcall.packs.schema import listed
from lastcall.syntax.names import ImportItem
from lastcall.syntax.python import patches
from lastcall.syntax.python.paths import dotted_path, member_pattern, module_name
from lastcall.syntax.source import Source
from lastcall.text import Span

# A comment or a string in which a name is code: a type comment, JSDoc or a doctest.
_CODE_IN_TEXT = re.compile(r"# *type:|>>> |@\w+ *\{|@(?:extends|implements|jsx)\b")
_EVALUATORS = ("ForwardRef", "TypeVar", "cast", "eval", "exec", "timeit")
_STAR_IMPORT = re.compile(rb"import\s*\*")


def keep_taken_names(context: Context, draft: Draft) -> None:
    for file in draft.files.values():
        aliased = file.aliased()
        for item in dict.fromkeys(item for item, _ in file.dropped_uses if item not in aliased):
            source = file.document
            if isinstance(source, Source) and (is_needed(context, source, item) or _runs_own_code(context, file, item)):
                keep_name(file, item)


def readers_of_definition(match: Match, draft: Draft) -> Iterator[str]:
    """A reason if the fix renames or removes a member that the project defines, and some code reads one of its name."""
    reference = match.reference
    if reference.role != "definition" or not removes_name(match, draft):
        return
    # The key of a literal is read by whoever gets that literal, so a namesake in another file says little.
    is_shared = reference.receiver is not None and reference.receiver.type in ("module", *CLASSES)
    files = match.context.project.sources_with(match.source.language, reference.name) if is_shared else ()
    for source in (match.source, *files):
        for read in source.references(reference.name):
            if read.role in ("import", "member") and not edit_over(source, read.node, draft):
                yield f"{where(source, read.node)} reads a member named `{reference.name}`."
                return


def split_setting(match: Match, draft: Draft) -> Withheld | None:
    """Refuses to rename a module's variable where a star import joins it with a module that sets one of its kind."""
    reference, source = match.reference, match.source
    new = new_name(match, draft) if reference.role == "definition" and reference.receiver == source.root else None
    if new is None:
        return None
    for name in (reference.name, new, *listed(match.rule.unless_key)):
        for other in match.context.project.sources_with(source.language, name, declaring(name, source.language)):
            defined = next((each for each in definitions_in(other, name) if each.receiver == other.root), None)
            if defined and other.path != source.path and _are_joined(match.context, other):
                return Withheld(f"{where(other, defined.node)} sets `{name}`. Change both modules together, by hand.")
    return None


def _are_joined(context: Context, other: Source) -> bool:
    """Whether one of the two modules gets the other's names by star imports, at any remove."""
    return other in _starred(context, context.source) or context.source in _starred(context, other)


def _starred(context: Context, source: Source) -> list[Source]:
    found = [source]
    for each in found:
        modules = (context.project.module(each, module) for module in each.star_imports())
        found += [module for module in modules if isinstance(module, Source) and module not in found]
    return found


def _runs_own_code(context: Context, file: FileDraft, item: ImportItem) -> bool:
    """Whether an import that only lost its uses loads a module of the project, which may have side effects."""
    module, source = item.statement.module, file.document
    if not module or item.name or (item, None) in file.dropped_uses or not isinstance(source, Source):
        return False
    is_library = module.partition(".")[0] in context.index.module_words
    return not is_library and isinstance(context.project.module(source, module), Source)


def fault(context: Context, comparison: BeforeAndAfter) -> str | None:
    """Looks at the imports that a fix edits as text, which `keep_taken_names` cannot mend."""
    before, after = comparison.before, comparison.after
    vetted = {item for item, _ in comparison.file.dropped_uses}
    bindings = (before.binding(node) for removed, _ in comparison.words for node in removed)
    for item in (each.item for each in bindings if each and each.item and each.item not in vetted):
        declared = (after.binding(node) for _, written in comparison.words for node in written)
        is_kept = any(each and after.string(each.node) == item.local for each in declared)
        if is_kept or _has_twin(before, item, comparison):
            # `import a.b` may become `import a.c`, and whoever takes `a` from here may count on `a.b`.
            is_submodule = item.name is None and (item.statement.module or "").startswith(f"{item.local}.")
            is_lost = is_submodule and not after.has_text(item.statement.module or "")
            is_lost = is_lost and _is_taken(context, before, item.local, False, set())
        else:
            is_lost = is_needed(context, before, item)
        if is_lost:
            return f"Other code knows `{item.local}` from this import, which the fix would take away."
    return _star_clash(context, comparison) if after.language == "python" else None


def _star_clash(context: Context, comparison: BeforeAndAfter) -> str | None:
    """A star import copies names between two files, so a new name in one may replace the other's."""
    source = comparison.before
    for new in comparison.file.imports:
        name = new.item.local
        if not new.item.name or source.declared(source.root, name):
            continue
        givers = (context.project.module(source, module) for module in source.star_imports())
        for other in (*givers, *context.once(_star_importers, source)):
            variable = other.declared(other.root, name) if isinstance(other, Source) else None
            items = [each.item for each in variable.bindings] if variable else []
            if not all(item and (item.statement.module, item.name) == (new.module, new.item.name) for item in items):
                return f"A star import would mix up the new `{name}` with another."
    return None


def _star_importers(context: Context, source: Source) -> list[Source]:
    """The files that may get this file's imports by a star import."""
    if source.has_word("__all__"):
        return []
    stars = (other for mark in _marks(source) for other in context.project.sources_with("python", _STAR_IMPORT, mark))
    return [
        other
        for other in dict.fromkeys(stars)
        if any(may_lead_to(context, other, module, source) for module in other.star_imports())
    ]


def _marks(source: Source) -> list[str]:
    """How an import of the file ends. A package's own modules reach it as `.` or `..`."""
    stem = module_name(source.path)
    return [stem, "from .", "from .."] if source.path.stem == "__init__" else [stem]


def _has_twin(source: Source, item: ImportItem, comparison: BeforeAndAfter) -> bool:
    """Whether another `import a.b` still binds `a` afterwards."""
    variable = source.variable(item.local_node) if item.local_node else None
    others = (each for each in variable.bindings if each.item and each.item.name is None) if variable else ()
    return item.name is None and any(comparison.counterpart(each.node) for each in others)


def is_needed(context: Context, source: Source, item: ImportItem, *, mocks_move: bool = False) -> bool:
    """Whether code that the fix does not edit knows the import by its name."""
    return context.once(_is_needed, (source, item, mocks_move))


def may_lead_to(context: Context, importer: Source, module: str, target: Source) -> bool:
    """Whether a Python module's dotted name means `target`. One that cannot be resolved counts if it ends alike."""
    found = context.project.module(importer, module)
    if isinstance(found, Source):
        return found.path == target.path
    is_library = context.index.has_module(module) or module.partition(".")[0] in context.index.module_words
    return not is_library and module.rpartition(".")[2] == module_name(target.path)


def _is_needed(context: Context, key: tuple[Source, ImportItem, bool]) -> bool:
    source, item, mocks_move = key
    variable = source.variable(item.local_node) if item.local_node else None
    if variable is None:
        # The name is declared `global`, or there is none.
        return item.local_node is not None
    # `import a.b` beside `import a.c` is the one way to bind a name twice without replacing its value.
    is_package = all(each.item and each.item.name is None for each in variable.bindings)
    if len(variable.bindings) > 1 and not is_package:
        return True
    if _is_in_text(source, item.local) or source.name_is_public(variable):
        return True
    if source.language != "python":
        return False
    keywords = (node for word in ("del", "global", "nonlocal") for node in source.occurrences(word))
    if any(keyword.parent and source.mentions(keyword.parent, [item.local]) for keyword in keywords):
        return True
    # A use above the import has its value from a star import.
    if source.star_imports() and any(use.start_byte < item.node.start_byte for use in source.uses(variable)):
        return True
    if variable.scope != source.root:
        # An import in the body of a class makes an attribute.
        return source.enclosing(item.node, ("class_definition", *source.function_types)) != source.function_of(
            item.node
        )
    # `import a as a` is how a stub or a typed package says that it exports `a`. So is `noqa: F401`.
    if item.node.type == "aliased_import" and item.local == (item.name or item.statement.module):
        return True
    if not source.uses(variable) and "F401" in source.text[source.text.line_around(item.node.end_byte)]:
        return True
    try:
        return _is_taken(context, source, item.local, mocks_move, set())
    except LastcallError:
        return True


def _is_in_text(source: Source, name: str) -> bool:
    """Whether the name is code inside a string or a comment, where a rename does not reach."""
    for offset in source.offsets(name):
        node = source.node_at(Span(offset, offset + 1))
        if node.type in ("comment", "string_content") and _CODE_IN_TEXT.search(source.string(node)):
            return True
        if node.type in ("string_content", "string_fragment") and _is_evaluated(source, node):
            return True
    return False


def _is_evaluated(source: Source, content: Node) -> bool:
    """As in `eval("A()")`, `cast("list[A]", x)` and `Alias = Optional["a.A"]`."""
    outer = source.enclosing(content, ("call", "call_expression", "subscript", "type"))
    name = source.string(outer.named_children[0]).rpartition(".")[2] if outer else ""
    return outer is not None and (name in _EVALUATORS or (not outer.type.startswith("call") and name.istitle()))


def _is_read_by_computed_name(context: Context, source: Source) -> bool:
    """Whether code may read any of the module's names, as `globals()[name]` and `getattr(module, name)` do."""
    stem = module_name(source.path)
    computed = re.compile(rb"""getattr\(\s*(?:[\w.]+\.)?%b\s*,(?!\s*["']\w+["']\s*[,)])""" % re.escape(stem.encode()))
    is_own = any(map(source.has_text, ("globals()[", "globals().get(", "modules[__name__]")))
    return is_own or any(context.project.paths_with("python", "getattr", computed))


def _is_taken(context: Context, source: Source, name: str, mocks_move: bool, seen: set[Source]) -> bool:
    seen.add(source)
    if context.once(_is_read_by_computed_name, source):
        return True
    search = partial(context.project.sources_with, "python", name)
    for other in dict.fromkeys(other for mark in _marks(source) for other in search(member_pattern(mark, name))):
        checkpoint()
        if other.path != source.path and _names(context, other, source, name, mocks_move):
            return True
    for other in () if name.startswith("_") else context.once(_star_importers, source):
        reads = (node for node in other.occurrences(name) if other.reads_variable(node))
        is_read = any(other.variable(node) is None for node in reads)
        is_passed_on = other.path.stem == "__init__" and not other.has_word("__all__")
        is_listed = any(node.type == "string_content" for node in other.occurrences(name))
        if is_read or is_passed_on or is_listed or (other not in seen and _is_taken(context, other, name, False, seen)):
            return True
    return False


def _names(context: Context, other: Source, module: Source, name: str, mocks_move: bool) -> bool:
    """Whether `other` imports the name from `module`, reads it as a member, or spells the way to it in a string."""
    stem = module_name(module.path)
    moved = {patch.span.start for patch in patches.patches_of(other, name)} if mocks_move else set()
    for found in re.finditer(
        rb"\b%b[.:](%b)\b" % (re.escape(stem.encode()), re.escape(name.encode())), other.text.data
    ):
        if found.start(1) not in moved and other.node_at(Span(*found.span())).type == "string_content":
            return True
    for reference in other.references(name):
        if reference.node.start_byte in moved or not (reference.item or reference.receiver):
            continue
        path = reference.item.statement.module if reference.item else None
        if reference.role == "member" and reference.receiver:
            path = dotted_path(other, reference.receiver)
            if path is None and re.search(rf"\b{re.escape(stem)}\b", other.string(reference.receiver)):
                return True
        if path and may_lead_to(context, other, path, module):
            return True
    found_by_name = (patch for patch in patches.patches_of(other, name) if patch.span.start not in moved)
    return any(patch.owner is None or may_lead_to(context, other, patch.owner, module) for patch in found_by_name)
