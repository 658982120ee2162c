"""Where a value goes, and what runs before a piece of code."""

from tree_sitter import Node

from lastcall.syntax.document import field, has_token, parts, within
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Call, Exported, Flow, Held, Inherits, Passed, ReturnedBy, Stored, TypedAs
from lastcall.syntax.typescript.nodes import (
    CASTS,
    CLASSES,
    FIELDS,
    FUNCTIONS,
    JSX_TAGS,
    call_of,
    element_call,
    key_node,
    key_text,
    operator,
    unwrapped,
    wrapped,
)

_EXITS = ("return_statement", "throw_statement", "continue_statement", "break_statement")


def flows(source: Source, node: Node) -> list[Flow]:
    parent = node.parent
    if parent is None:
        return []
    if node.type in JSX_TAGS and (element := element_call(node)):
        return [Passed(element, element.arguments[0])]
    found: list[Flow] = []
    if node.type in CLASSES:
        found.append(Inherits(node))
        clauses = [clause for piece in parts(node) for clause in parts(piece)]
        found += [TypedAs(t) for c in clauses if c.type == "implements_clause" for t in parts(c)]
    if node.type.endswith("_declaration") and (name := field(node, "name")):
        found.append(Stored(name))
    if node.type in ("method_definition", "shorthand_property_identifier"):
        return [*found, *_held(source, node)]
    return [*found, *_into(source, node, parent)]


def callers(source: Source, function: Node) -> list[Call]:
    holder = wrapped(function).parent
    name = field(function, "name") or (field(holder, "name") if holder else None)
    owner = source.enclosing(function, CLASSES) if function.type == "method_definition" else None
    callees: list[Node] = []
    if owner and source.string(name) == "constructor":
        callees = source.uses_of(field(owner, "name"))
    elif owner:
        members = (node.parent for node in source.occurrences(source.string(name), owner))
        callees = [m for m in members if m and source.string(field(m, "object")) == "this"]
    elif name and name.type == "identifier":
        callees = source.uses_of(name)
    return [call for callee in callees if (call := source.call(callee))]


def tried_before(source: Source, node: Node) -> list[tuple[Node, bool]]:
    found: list[tuple[Node, bool]] = []
    for outer in source.ancestors(node):
        if outer.type in FUNCTIONS:
            return found + [(promise, True) for promise in _rejected_before(source, outer)]
        condition = field(outer, "condition")
        if outer.type in ("if_statement", "ternary_expression") and condition and not within(node, condition):
            found += _tests(condition, within(node, field(outer, "alternative")))
        elif outer.type == "binary_expression" and within(node, field(outer, "right")):
            if operator(outer) in ("??", "||", "&&"):
                found += _tests(parts(outer)[0], operator(outer) != "&&")
        elif outer.type == "catch_clause" and (attempt := field(outer.parent, "body")):
            found.append((attempt, True))
        elif outer.type == "array":
            earlier = (element for element in parts(outer) if element.end_byte <= node.start_byte)
            found += [(element, True) for element in earlier if source.is_pure(element)]
        elif outer.type == "statement_block":
            passed = (guard for guard in _guards(source, outer) if guard.end_byte <= node.start_byte)
            found += [test for guard in passed for test in _tests(field(guard, "condition") or guard, True)]
    return found


def _guards(source: Source, block: Node) -> list[Node]:
    """The `if` statements that leave the block."""
    if block not in source.guards:
        tests = (statement for statement in parts(block) if statement.type == "if_statement")
        source.guards[block] = [test for test in tests if _exits(field(test, "consequence"))]
    return source.guards[block]


def _rejected_before(source: Source, function: Node) -> list[Node]:
    """The promise whose failure this function handles."""
    holder = wrapped(function).parent
    call = call_of(holder.parent) if holder and holder.type == "arguments" and holder.parent else None
    method = source.string(field(call.callee, "property")) if call else ""
    handler = call.argument(int(method == "then")) if call and method in ("catch", "then") else None
    return parts(call.callee)[:1] if call and handler and within(function, handler.value) else []


def _tests(condition: Node, failed: bool) -> list[tuple[Node, bool]]:
    """Split a condition into its operands, and see through negation."""
    found, stack = [], [(condition, failed)]
    while stack:
        condition, failed = stack.pop()
        condition = unwrapped(condition)
        inside, sign = parts(condition), operator(condition)
        if condition.type == "unary_expression" and sign == "!":
            stack.append((inside[0], not failed))
        elif condition.type == "binary_expression" and sign in ("&&", "||", "??"):
            stack += [(operand, failed) for operand in inside]
        elif condition.type == "binary_expression" and sign in ("==", "===", "!=", "!=="):
            absent = any((side.text or b"").strip(b"'\"") in (b"undefined", b"null") for side in inside)
            found.append((condition, failed ^ absent ^ sign.startswith("!")))
        else:
            found.append((condition, failed))
    return found


def _exits(statement: Node | None) -> bool:
    while statement is not None and statement.type == "statement_block":
        statement = next(reversed(parts(statement)), None)
    return statement is not None and statement.type in _EXITS


def _held(source: Source, member: Node) -> list[Flow]:
    container, key = member.parent, key_text(source, key_node(member))
    if container is not None and container.type == "class_body":
        container = container.parent
    return [Held(container, key)] if container and key else []


def _into(source: Source, node: Node, parent: Node) -> list[Flow]:
    kind = parent.type
    if kind in CASTS:
        types = [t for t in parts(parent) if t != node and t.type != "type_arguments"]
        return [*map(TypedAs, types), parent]
    if kind in ("parenthesized_expression", "non_null_expression", "await_expression", "jsx_expression"):
        return [parent]
    if kind == "pair" or kind in FIELDS:
        return _held(source, parent) if field(parent, "value") == node else []
    match kind:
        case "arguments" if parent.parent and (call := call_of(parent.parent)):
            return [Passed(call, argument) for argument in call.arguments if argument.value == node]
        case "variable_declarator" if field(parent, "value") == node:
            return _declared(source, parent)
        case "spread_element" if parent.parent and parent.parent.type != "arguments":
            return [parent.parent]
        case "array":
            return [Held(parent, "[]")]
        case "jsx_attribute":
            return _held(source, parent)
        case "jsx_opening_element" | "jsx_self_closing_element" if node.type == "jsx_expression":
            return [parent]
        case "jsx_element" if tag := field(parent, "open_tag"):
            return [Held(tag, "children")]
        case "binary_expression" if operator(parent) in ("??", "||", "&&"):
            return [parent]
        case "ternary_expression" if field(parent, "condition") != node:
            return [parent]
        case "new_expression":
            return [parent]
        case "call_expression" if field(parent, "function") == node:
            return []
        case "return_statement" | "arrow_function" if function := source.function_of(node):
            declared = field(function, "return_type")
            return [ReturnedBy(function), *([TypedAs(declared)] if declared else [])]
        case "export_statement":
            is_default = has_token(parent, "default") or has_token(parent, "=")
            return [Exported("default" if is_default else source.string(field(node, "name")))]
        case "export_specifier":
            return [Exported(source.string(field(parent, "alias") or node))]
        case "assignment_expression" if field(parent, "right") == node and (target := field(parent, "left")):
            if source.string(target) == "module.exports":
                return [Exported("default")]
            if source.string(field(target, "object")) in ("exports", "module.exports"):
                return [Exported(source.string(field(target, "property")))]
            return [Stored(target)] if target.type == "identifier" else [TypedAs(target)]
    return []


def _declared(source: Source, declarator: Node) -> list[Flow]:
    name, annotation = field(declarator, "name"), field(declarator, "type")
    found: list[Flow] = [TypedAs(annotation)] if annotation else []
    if name is not None and name.type == "identifier":
        found.append(Stored(name))
        statement = declarator.parent.parent if declarator.parent else None
        if statement is not None and statement.type == "export_statement":
            found.append(Exported(source.string(name)))
    return found
