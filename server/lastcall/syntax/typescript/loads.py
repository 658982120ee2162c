"""Calls that load a module: `import()`, `require` under any name, and a test runner's own loaders."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from tree_sitter import Node

from lastcall.syntax.document import field, has_token, parts, within
from lastcall.syntax.source import Source
from lastcall.syntax.typescript.nodes import CASTS, call_of, literal_text, unwrapped, wrapped

_LOADERS = frozenset(
    {"import", "require", "module.require"}
    | {"vi.importActual", "vi.importMock", "jest.requireActual", "jest.requireMock"}
)
# The callee at the end of a chain of calls can be most of a file.
_LONGEST_LOADER = 200
# A name directly inside one of these is read there. Anywhere else it may be declared or assigned again.
_READERS = CASTS | {"arguments", "array", "binary_expression", "export_specifier", "pair", "template_substitution"}
_NO_VARIABLES = ("property_identifier", "shorthand_property_identifier", "string_fragment")

_loaders_by_source: WeakKeyDictionary[Source, frozenset[str]] = WeakKeyDictionary()


def loading_call(source: Source, node: Node | None) -> Node | None:
    """The call in `require(x)` or `await import(x)`, whatever `x` is."""
    while node is not None and (node := unwrapped(node)).type == "await_expression":
        node = next(iter(parts(node)), None)
    call = call_of(node) if node else None
    return call.node if call and call.arguments and _is_loader(source, call.callee) else None


def loaded_module(source: Source, node: Node | None) -> Node | None:
    """The string that names the module which `node` loads. It is in the call, or in a constant of this file."""
    call = loading_call(source, node)
    if call is None:
        return None
    path = unwrapped(parts(field(call, "arguments"))[0])
    if path.type == "identifier":
        return _constant(source, path)
    return path if literal_text(source, path) is not None else None


def loads_of(source: Source, string: Node) -> Iterator[Node]:
    """The calls that load the module which this string names."""
    holder = wrapped(string).parent
    name = field(holder, "name") if holder and holder.type == "variable_declarator" else None
    for path in source.occurrences(source.string(name)) if name else [string]:
        arguments = wrapped(path).parent
        if arguments and arguments.parent and loaded_module(source, arguments.parent) == string:
            yield arguments.parent


def _is_loader(source: Source, callee: Node) -> bool:
    if callee.type == "await_expression":
        # The grammar reads `await f<T>(x)` as a call of `await f`.
        callee = parts(callee)[0]
    if source not in _loaders_by_source:
        _loaders_by_source[source] = _LOADERS.union(_created_loaders(source))
    return callee.end_byte - callee.start_byte < _LONGEST_LOADER and source.string(callee) in _loaders_by_source[source]


def _created_loaders(source: Source) -> Iterator[str]:
    """How the file spells each result of `createRequire`: as that call, and as the variable which takes it."""
    if not source.has_word("createRequire"):
        return
    for name in source.occurrences("createRequire"):
        if made := source.call(name.parent if name.type == "property_identifier" and name.parent else name):
            holder = wrapped(made.node).parent
            yield source.string(made.node)
            if variable := field(holder, "name") or field(holder, "left"):
                yield source.string(variable)


def _constant(source: Source, use: Node) -> Node | None:
    """The string in `const NAME = "text"`, if the file has no other variable of that name.

    Scopes are not asked, since they ask here whether a variable holds a module.
    """
    names = (node for node in source.occurrences(source.string(use)) if node.type not in _NO_VARIABLES)
    others = [name.parent for name in names if name.parent and name.parent.type not in _READERS]
    declaration = others[0].parent if len(others) == 1 and others[0].type == "variable_declarator" else None
    value = field(others[0], "value") if declaration and has_token(declaration, "const") else None
    if declaration is None or value is None or literal_text(source, unwrapped(value)) is None:
        return None
    is_visible = within(use, declaration.parent) or (declaration.parent or use).type == "export_statement"
    return unwrapped(value) if is_visible else None
