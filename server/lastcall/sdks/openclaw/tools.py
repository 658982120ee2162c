"""Tools that the code registers and the manifest does not declare."""

from collections.abc import Iterator
from itertools import islice

from tree_sitter import Node

from lastcall.deprecations.context import Context, Match
from lastcall.deprecations.drafts import Draft
from lastcall.model import Withheld
from lastcall.sdks.openclaw.manifest import plugin_manifest, strings
from lastcall.semantic.values import Definition
from lastcall.syntax.document import field, parts, within
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Call
from lastcall.syntax.typescript.meaning import return_statements
from lastcall.syntax.typescript.nodes import FUNCTIONS, call_of, operator, unwrapped

_CONTRACT = "contracts.tools"
_MAX_HOPS = 10
_MAX_EXPRESSIONS = 2000
_NO_CONTRACT = "A tool is refused unless the manifest lists it. Add its name to contracts.tools."


def undeclared_tools(match: Match) -> Iterator[Match]:
    manifest = plugin_manifest(match.context)
    if manifest is None or match.call is None:
        return
    declared = strings(manifest.get(_CONTRACT))
    names = _tool_names(match.context, match.call)
    missing = {name: literal for name, literal in names.items() if name not in declared}
    elsewhere = []
    for name, literal in missing.items():
        if literal.source is match.source and within(literal.node, match.call.node):
            yield match.at(literal.node, name=name)
        else:
            elsewhere.append(name)
    if elsewhere:
        yield match.but(name=", ".join(elsewhere))
    if not names and not declared:
        yield match.but(message=_NO_CONTRACT)


def declare_tools(match: Match) -> Draft | Withheld:
    """Declares all of the plugin's tools, so that every finding has the same edit."""
    context = match.context
    manifest = plugin_manifest(context)
    if manifest is None or match.call is None or not _tool_names(context, match.call):
        return Withheld("The tool's name is not written out where it could be read.")
    listed = manifest.get(_CONTRACT)
    missing: list[object] = [name for name in context.once(_all_names, match.symbol) if name not in strings(listed)]
    if listed is None:
        edits = manifest.setting(_CONTRACT, missing)
    else:
        edits = manifest.adding(listed, missing) if listed.is_array and missing else None
    if not edits:
        return Withheld(f"`{_CONTRACT}` is not a list.")
    return Draft(f"Declare the tools in {_CONTRACT}").edit(manifest, *edits)


def _all_names(context: Context, symbol: str) -> list[str]:
    """Tests register tools of their own, so of other files only those count whose `api` is proven."""
    names: dict[str, Definition] = {}
    for source in [*context.project.sources(context.pack), context.source]:
        there = context.about(source)
        for reference in there.references_to(symbol):
            call = source.call(reference.expression)
            if call and (there is context or there.evidence(reference.term, symbol) == "proven"):
                names |= _tool_names(there, call)
    return list(names)


def _tool_names(context: Context, call: Call) -> dict[str, Definition]:
    """The names that a `registerTool` call gives, in its options or on the tools, each with its literal."""
    names: dict[str, Definition] = {}
    for argument in call.arguments[:2]:
        for found in _leaves(context, context.source, argument.value):
            if found.kind != "object":
                continue
            for literal in _names_in(context, found):
                if name := (literal.source.literal_text(literal.node) or "").strip():
                    names.setdefault(name, literal)
    return names


def _names_in(context: Context, holder: Definition) -> Iterator[Definition]:
    for entry in holder.source.entries(holder.node) or ():
        if entry.keyword in ("name", "names"):
            yield from (found for found in _leaves(context, holder.source, entry.value) if found.kind == "literal")


def _leaves(context: Context, source: Source, node: Node) -> Iterator[Definition]:
    """The objects and strings that an expression gives, through lists, factories and variables."""
    return filter(None, islice(_visit(context, source, node, _MAX_HOPS), _MAX_EXPRESSIONS))


def _visit(context: Context, source: Source, node: Node, hops: int) -> Iterator[Definition | None]:
    """Yields None for each expression on the way, so that the caller can limit the work."""
    node = unwrapped(node)
    yield None
    if node.type in ("object", "string", "template_string"):
        yield Definition(source, node, "object" if node.type == "object" else "literal")
    if hops == 0:
        return
    inner = [(source, part) for part in _sources_of(source, node)]
    if not inner and node.type in ("identifier", "member_expression", "shorthand_property_identifier"):
        definitions = context.about(source).value(node).definitions
        inner = [(found.source, found.node) for found in definitions]
    for owner, part in inner:
        yield from _visit(context, owner, part, hops - 1)


def _sources_of(source: Source, node: Node) -> list[Node]:
    """The expressions in the same file from which this one takes its tools."""
    if node.type in ("array", "spread_element") or operator(node) in ("??", "||"):
        return parts(node)
    if node.type == "ternary_expression":
        return parts(node)[1:]
    if node.type == "object":
        return [entry.value for entry in source.entries(node) or () if entry.keyword == "create"]
    if node.type in FUNCTIONS:
        body = field(node, "body")
        if body is not None and body.type != "statement_block":
            return [body]
        return [value for statement in return_statements(source, node) for value in parts(statement)]
    if call := call_of(node):
        return [call.callee]
    return _assigned_to(source, node) if node.type == "identifier" else []


def _assigned_to(source: Source, name: Node) -> list[Node]:
    """What a variable is declared as, the list that it loops over, and what is pushed onto it."""
    variable = source.variable(name)
    if variable is None:
        return []
    values = []
    for binding in variable.bindings:
        declaration = binding.node.parent
        if declaration is not None and declaration.type in ("variable_declarator", "for_in_statement"):
            values.append(field(declaration, "value") or field(declaration, "right"))
    if not values:
        return []
    for use in source.uses(variable):
        call = source.call(use.parent) if use.parent else None
        if call and source.string(field(call.callee, "property")) == "push":
            values += [argument.value for argument in call.arguments]
    return [value for value in values if value]
