"""Inlines a function that only warns and forwards, as a template for one call of it."""

import ast
import builtins
import copy
import sys
from collections.abc import Iterator
from contextlib import suppress

from lastcall.deprecations.replacements.definitions import named_value, offers, only_warns, public_home
from lastcall.deprecations.replacements.sites import UseSite, is_public
from lastcall.deprecations.warnings import calls, operations
from lastcall.deprecations.warnings.attribute_refs import AttributeRef
from lastcall.deprecations.warnings.bindings import DeclaredName
from lastcall.deprecations.warnings.callees import function_of
from lastcall.deprecations.warnings.evaluator import value_of
from lastcall.deprecations.warnings.program import Program
from lastcall.deprecations.warnings.run import MISSING, Evaluation
from lastcall.deprecations.warnings.signatures import unwrapped
from lastcall.deprecations.warnings.syntax import Definition, assigned_names, dotted
from lastcall.deprecations.warnings.values import (
    SCALARS,
    Arguments,
    Class,
    Closure,
    Frame,
    Globals,
    InstanceValue,
    Symbolic,
    Value,
    Wrapper,
)
from lastcall.packs.schema import Change
from lastcall.packs.templates import PLACEHOLDER

# Each part of these is evaluated exactly once, from left to right.
_EAGER = (ast.Call, ast.keyword, ast.Attribute, ast.Name, ast.Constant, ast.Tuple, ast.List, ast.Starred, ast.Subscript)
_TOKENS = (ast.expr_context, ast.operator, ast.unaryop, ast.BinOp, ast.UnaryOp)
_PLAIN_DECORATORS = ("classmethod", "staticmethod", "property", "final", "override")
_RECEIVER = "$receiver"


class _UnfitError(Exception):
    """The function cannot be inlined at this call."""


def proposals(site: UseSite) -> Iterator[Change]:
    """The body of the old function or property. A target that still has it, and warns, may have a plainer one."""
    for release in reversed(site.releases_with_old):
        old = named_value(release, site, site.use.route)
        if old is None or old.definition is None or old.definition.name != old.ref.dotted_name.rpartition(".")[2]:
            continue
        if site.use.action != ("read" if old.is_property else "call") or site.use.has_unpacked:
            continue
        arguments = None if old.is_property else release.python.values.arguments(site.importer, site.use)
        with suppress(_UnfitError):
            skipped = old.callee[1] if old.callee else 1
            yield _Inliner(old.program, old.ref, unwrapped(old.member), arguments, skipped).change(site)


def _forwarded(node: Definition) -> tuple[list[ast.stmt], ast.expr]:
    """The function's imports, and the expression that it returns after warning."""
    *before, last = node.body
    names = [dotted(each).rpartition(".")[2] for each in node.decorator_list]
    if not all(name in _PLAIN_DECORATORS or "deprecat" in name.lower() for name in names):
        raise _UnfitError
    if not all(map(_only_warns, before)) or not isinstance(last, ast.Return) or last.value is None:
        raise _UnfitError
    result = last.value
    if isinstance(node, ast.AsyncFunctionDef):
        if not isinstance(result, ast.Await):
            raise _UnfitError
        result = result.value
    if not isinstance(result, ast.Call | ast.Attribute) or not all(
        isinstance(each, _EAGER + _TOKENS) for each in ast.walk(result)
    ):
        raise _UnfitError
    if assigned_names(before) & {each.id for each in ast.walk(result) if isinstance(each, ast.Name)}:
        raise _UnfitError
    return [each for each in before if isinstance(each, ast.Import | ast.ImportFrom)], result


def _only_warns(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign([ast.Name()], ast.Constant() | ast.JoinedStr()):
            return True
    return only_warns(statement)


class _Inliner(ast.NodeTransformer):
    def __init__(
        self, program: Program, ref: AttributeRef, function: Closure, arguments: Arguments | None, skipped: int
    ) -> None:
        assert isinstance(function.node, Definition)
        self._program, self._ref, self._function = program, ref, function
        self._is_class_method = "classmethod" in map(dotted, function.node.decorator_list)
        self._is_call = arguments is not None
        self._arguments = arguments or Arguments()
        self._local_imports, self._result = _forwarded(function.node)
        # The module that each name of the result is imported from.
        self._imports: dict[str, Globals | str] = {}
        self._skipped = skipped
        keywords = {name: f"${name}" for name in self._arguments.keywords}
        positional = (*[_RECEIVER] * skipped, *(f"${index}" for index in range(len(self._arguments.positional))))
        self._placeholders = [*positional, *keywords.values()]
        names = {each: ast.Name(each) for each in self._placeholders}
        marked = Arguments(
            tuple(names[each] for each in positional), {name: names[each] for name, each in keywords.items()}
        )
        self._bound = value_of(program, lambda run: calls.parameters(run, function, marked))
        if not isinstance(self._bound, dict) or "receiver" in keywords:
            raise _UnfitError

    def change(self, site: UseSite) -> Change:
        if self._is_class_method and isinstance(self._ref.holder, InstanceValue):
            raise _UnfitError
        result = self.visit(copy.deepcopy(self._result))
        template = ast.unparse(result)
        self._check_evaluations(PLACEHOLDER.findall(template))
        if name := self._only_new_name(result):
            return Change(rename=name)
        if self._skipped and _RECEIVER not in template:
            raise _UnfitError
        imports = [f"{self._specifier(site, home)}#{name}" for name, home in self._imports.items()]
        return Change(template=template, imports=imports)

    def _specifier(self, site: UseSite, home: Globals | str) -> str:
        """The name of one of the project's modules depends on the import path, so the file's own spelling is kept."""
        if isinstance(home, str):
            return home
        if home is not self._ref.holder or not home.module.is_own or not site.specifier:
            return home.name
        return site.holder.dotted

    def _frame(self, run: Evaluation) -> Frame:
        frame = Frame(self._function.frame.globals, function=self._function)
        run.execute(self._local_imports, frame)
        return frame

    def _check_evaluations(self, used: list[str]) -> None:
        """Every argument must stay. Any but a literal must still be evaluated once, and in its old order."""
        values = dict(zip(self._placeholders, [*[MISSING] * self._skipped, *self._arguments.values], strict=True))
        written = [f"${name}" for name in used]
        effectful = [name for name, value in values.items() if not isinstance(value, SCALARS)]
        if set(written) != set(values) or [name for name in written if name in effectful] != effectful:
            raise _UnfitError

    def _only_new_name(self, result: ast.expr) -> str | None:
        """The name to rename to, if the use stays as it is in all else."""
        head = result.func if isinstance(result, ast.Call) and self._is_call else result
        if self._is_call:
            expected = ", ".join(
                each if each[1:].isdecimal() else f"{each[1:]}={each}" for each in self._placeholders[self._skipped :]
            )
            if ast.unparse(result) != f"{ast.unparse(head)}({expected})":
                return None
        match head:
            case ast.Attribute(ast.Name("$receiver"), name):
                return name
            case ast.Name(name) if name in self._imports and isinstance(self._ref.holder, Globals):
                home = self._imports[name]
                return name if home is self._ref.holder else f"{home if isinstance(home, str) else home.name}#{name}"
        return None

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        # A string may name what is private, as in `getattr(self, "_size")`.
        if "$" in repr(node.value) or (str(node.value).isidentifier() and not is_public(str(node.value))):
            raise _UnfitError
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        if not is_public(node.attr):
            raise _UnfitError
        owner = self._evaluated(node.value)
        if isinstance(owner, Globals):
            return self._imported(owner, node.attr)
        # A name of `sys`, such as `stdout`, may be replaced after it has been imported.
        if isinstance(owner, Symbolic) and owner.is_foreign and owner.name in sys.stdlib_module_names - {"sys"}:
            self._imports[node.attr] = owner.name
            return ast.Name(node.attr)
        return ast.Attribute(self.visit(node.value), node.attr)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id in self._bound:
            return self._written(self._bound[node.id])
        home = self._function.frame.globals
        for statement in self._local_imports:
            if isinstance(statement, ast.ImportFrom) and any(
                each.name == node.id and not each.asname for each in statement.names
            ):
                return self._imported(
                    self._program.module(home, "." * statement.level + (statement.module or "")), node.id
                )
        if self._program.bindings.find(home, node.id) is None and hasattr(builtins, node.id):
            if node.id in ("super", "locals", "globals", "vars") or not is_public(node.id):
                raise _UnfitError
            return node
        return self._imported(home, node.id)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        defaults = self._defaults_of(node.func)
        positional: list[ast.expr] = []
        keywords = []
        for each in node.args:
            if isinstance(each, ast.Starred) and isinstance(held := self._bound.get(ast.unparse(each.value)), tuple):
                positional += map(self._written, held)
            else:
                positional.append(self.visit(each))
        for keyword in node.keywords:
            held = self._bound.get(keyword.value.id, MISSING) if isinstance(keyword.value, ast.Name) else MISSING
            if keyword.arg is None and isinstance(held, dict):
                keywords += [ast.keyword(name, self._written(value)) for name, value in held.items()]
            elif keyword.arg is None or not is_public(keyword.arg):
                raise _UnfitError
            elif not _is_default(held, defaults.get(keyword.arg)):
                keywords.append(ast.keyword(keyword.arg, self.visit(keyword.value)))
        # What the old function only passes on at its default is left out, where the new one has the same default.
        while (
            positional
            and not any(isinstance(each, ast.Starred) for each in positional)
            and isinstance(last := positional[-1], ast.Constant)
            and _is_default(last.value, defaults.get(len(positional) - 1))
        ):
            positional.pop()
        return ast.Call(self.visit(node.func), positional, keywords)

    def _defaults_of(self, callee: ast.expr) -> dict[int | str, ast.expr]:
        found = function_of(self._program, self._evaluated(callee))
        if found is None:
            return {}
        taken = found[0].node.args
        by_name = operations.defaults_of(taken)
        names = [each.arg for each in (*taken.posonlyargs, *taken.args)][found[1] :]
        by_place = [(index, by_name[name]) for index, name in enumerate(names) if name in by_name]
        return dict([*by_name.items(), *by_place])

    def _evaluated(self, node: ast.expr) -> Value:
        def evaluate(run: Evaluation) -> Value:
            frame = self._frame(run)
            receivers = {name for name, value in self._bound.items() if getattr(value, "id", "") == _RECEIVER}
            frame.variables |= {name: self._ref.holder if name in receivers else MISSING for name in self._bound}
            return run.evaluate(node, frame)

        return value_of(self._program, evaluate)

    def _written(self, value: Value) -> ast.expr:
        if isinstance(value, ast.Name):
            return value
        if not isinstance(value, SCALARS):
            raise _UnfitError
        return self.visit_Constant(ast.Constant(value))

    def _imported(self, module: Value, name: str) -> ast.expr:
        """The name, with a note of the public module to import it from."""
        program, holder = self._program, self._ref.holder
        found = program.bindings.exported(module, name) if isinstance(module, Globals) else None
        if not isinstance(found, DeclaredName) or not is_public(found.name):
            raise _UnfitError
        value, name = program.value(found), found.name
        is_beside = (
            isinstance(holder, Globals) and offers(holder.module, name) and program.exported(holder, name) is value
        )
        home = holder if is_beside else public_home(program, module, [module.name, found.namespace.name], name, value)
        if home is None or not isinstance(value, Closure | Class | Wrapper):
            raise _UnfitError
        is_offered = home.module.path.stem == "__init__" or home.module.summary.star_names is not None
        if not (is_offered or home.module.is_own or home is holder or home is self._function.frame.globals):
            # Many a module is internal without an underscore to say so.
            raise _UnfitError
        self._imports[name] = home
        return ast.Name(name)


def _is_default(value: Value, default: ast.expr | None) -> bool:
    return isinstance(default, ast.Constant) and type(value) is type(default.value) and value == default.value
