"""Each name that the fix did not set out to change refers to what it did. None is left unbound or is captured."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from tree_sitter import Node

from lastcall.deprecations.drafts import Draft
from lastcall.fixes.verification.comparison import BeforeAndAfter
from lastcall.model import Withheld
from lastcall.syntax import snippets
from lastcall.syntax.document import span_of
from lastcall.syntax.names import Binding, Variable
from lastcall.syntax.source import Source
from lastcall.text import Span


def ambiguous_use(draft: Draft) -> Withheld | None:
    """A use that stands for an import on some runs only cannot be rewritten for all of them."""
    for file in draft.files.values():
        source = file.document
        if not isinstance(source, Source):
            continue
        for item, use in file.dropped_uses:
            variable = source.variable(use) if use and item.statement.module else None
            if use and variable and len({_meaning(each) for each in source.reaching(variable, use)}) > 1:
                return Withheld(f"`{item.local}` is bound in more than one place, so it may be something else here.")
    return None


def hidden_builtins(source: Source, draft: Draft) -> Iterator[str]:
    """A reason for each built-in that the fix calls in a file with a star import, which may bind any name."""
    if not source.star_imports():
        return
    for edit in draft.of(source).edits:
        for name in re.findall(r"(?<![.\w])(\w+)\(", edit.text):
            if snippets.is_global(source.language, name) and name not in source.text[edit.span]:
                yield f"The fix uses the built-in `{name}`, which a star import may hide."


def fault(comparison: BeforeAndAfter) -> str | None:
    before, after = comparison.before, comparison.after
    removed = Counter(before.string(n) for old, _ in comparison.words for n in old if before.binding(n))
    declared = [binding for _, new in comparison.words for node in new if (binding := after.binding(node))]
    added = Counter(after.string(binding.node) for binding in declared)
    for binding in declared:
        name = after.string(binding.node)
        if added[name] > removed[name] and _clashes(after, binding):
            return f"The fix would declare `{name}`, which already means something else here."
    for name in sorted({*removed, *added}):
        if reason := _changed_read(comparison, name) or _lost_export(comparison, name):
            return reason
    for (_, span), (old, new) in zip(comparison.edits, comparison.words, strict=True):
        old_words = _by_name(before, old)
        for name, nodes in _by_name(after, new).items():
            # Unless the new code declares the name itself, all of its reads there mean the same.
            reads = filter(after.reads_variable, nodes)
            for node in reads if name in added else islice(reads, 1):
                if reason := _wrong_read(comparison, node, span, old_words.get(name, []), nodes):
                    return reason
    return None


def _by_name(source: Source, nodes: list[Node]) -> dict[str, list[Node]]:
    found: dict[str, list[Node]] = {}
    for node in nodes:
        found.setdefault(source.string(node), []).append(node)
    return found


def _meaning(binding: Binding) -> object:
    """Equal for two imports that give their name the same value."""
    item = binding.item
    if item is None:
        return binding.node
    return item.local if item.node.type == "dotted_name" and item.name is None else (item.statement.module, item.name)


def _clashes(source: Source, binding: Binding) -> bool:
    if binding.scope is None and binding.item is None:
        return False
    name = source.string(binding.node)
    variables = {source.declared(binding.scope or source.root, name, is_type) for is_type in (False, True)}
    others = [other for variable in variables if variable for other in variable.bindings if other.node != binding.node]
    # Python lets the same import be repeated.
    return any(source.language != "python" or _meaning(other) != _meaning(binding) for other in others)


def _changed_read(comparison: BeforeAndAfter, name: str) -> str | None:
    """Looks at the reads of a name that the fix leaves as they are, though it adds or removes a declaration."""
    before, after = comparison.before, comparison.after
    # A name that a star import brought in may rightly get an import of its own.
    may_gain_import = bool(before.star_imports()) and not snippets.is_global(before.language, name)
    rewritten = comparison.rewritten
    for node in before.occurrences(name):
        same = comparison.counterpart(node)
        if same is None or span_of(node) in rewritten or not before.reads_variable(node):
            continue
        old, new = before.variable(node), after.variable(same)
        line = before.text.line_of(node.start_byte) + 1
        if old and (new is None or _loses_submodule(before, node, old, new)):
            return f"Line {line} still uses `{name}`, which the fix would leave undefined."
        if new and (_depth(before, old) != _depth(after, new) if old else not may_gain_import):
            return f"The fix would change what `{name}` means on line {line}."
    return None


def _depth(source: Source, variable: Variable) -> int:
    return 0 if variable.scope == source.root else 1 + sum(1 for _ in source.scopes(variable.scope))


def _loses_submodule(source: Source, read: Node, old: Variable, new: Variable) -> bool:
    """Whether `a.b.c` is still read, when `import a.b` has gone and only `import a.x` binds `a`."""
    if source.language != "python":
        return False
    path = read
    while path.parent and path.parent.type == "attribute":
        path = path.parent
    written = "".join(source.string(path).split()) + "."
    loaded = [f"{each.item.statement.module}." for each in new.bindings if each.item]
    needed = [f"{each.item.statement.module}." for each in old.bindings if each.item and each.item.name is None]
    is_read = (module for module in needed if module.count(".") > 1 and written.startswith(module))
    return any(not any(other.startswith(module) for other in loaded) for module in is_read)


def _lost_export(comparison: BeforeAndAfter, name: str) -> str | None:
    before, after = comparison.before, comparison.after
    is_lost = before.language == "typescript" and before.export(name) is not None and after.export(name) is None
    return f"The file would no longer export `{name}`." if is_lost else None


def _wrong_read(comparison: BeforeAndAfter, node: Node, span: Span, old: list[Node], new: list[Node]) -> str | None:
    """Looks at a name in the text that an edit writes. `old` and `new` are all its mentions there."""
    before, after = comparison.before, comparison.after
    name, variable = after.string(node), after.variable(node)
    carried = list(filter(before.reads_variable, old))
    if variable is None:
        is_imported = any(wish.item.local == name for wish in comparison.file.imports)
        was_bound = any(before.variable(each) for each in carried)
        is_unknown = after.language == "python" and not carried and not _may_be_global(after, name)
        return (
            f"The fix would use `{name}`, which is not defined here."
            if is_imported or was_bound or is_unknown
            else None
        )
    if span.contains(span_of(variable.scope)) and variable.scope != after.root:
        # The new code declares the name itself, as a lambda does its parameter.
        outer = [each for each in carried if not _is_declared_in(before, each, old)]
        kept = [each for each in new if not _is_declared_in(after, each, new)]
        return f"The rewrite has a `{name}` of its own, which would hide this one." if len(kept) < len(outer) else None
    wishes = {(wish.module, wish.item.name or None) for wish in comparison.file.imports if wish.item.local == name}
    if not wishes and snippets.is_global(after.language, name) and not _is_copied(comparison, name):
        return f"The fix uses the built-in `{name}`, which means something else here."
    if wishes and not carried:
        imports = [each.item for each in variable.bindings if each.item]
        if not any((item.statement.module, item.name) in wishes for item in imports):
            return f"`{name}` means something else here than what the fix imports."
        if all(
            _runs_later(after, item.node, node) and item.statement.node.type != "import_statement" for item in imports
        ):
            return f"`{name}` would be used before it is imported."
    return None


def _is_copied(comparison: BeforeAndAfter, name: str) -> bool:
    """Whether the statements that the fix edits have the name already, so that the new code may mean that one."""
    before = comparison.before
    nodes = (before.node_at(edit.span) for edit, _ in comparison.edits if edit.text)
    statements = (next((n for n in (node, *before.ancestors(node)) if _is_statement(n)), None) for node in nodes)
    return name == "self" or any(before.mentions(statement, [name]) for statement in statements if statement)


def _is_statement(node: Node) -> bool:
    return node.type.endswith(("_statement", "_declaration"))


def _is_declared_in(source: Source, read: Node, words: list[Node]) -> bool:
    variable = source.variable(read)
    return variable is not None and variable.bindings[0].node in words


def _runs_later(source: Source, node: Node, than: Node) -> bool:
    return node.start_byte > than.start_byte and source.function_of(node) == source.function_of(than)


def _may_be_global(source: Source, name: str) -> bool:
    return snippets.is_global(source.language, name) or bool(source.star_imports()) or source.root.has_error
