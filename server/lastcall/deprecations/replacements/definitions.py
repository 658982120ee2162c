"""What a Python route names in one release, and the public module to import such a thing from."""

import ast
from typing import NamedTuple

from lastcall.deprecations.replacements.sites import Readers, UseSite, is_public
from lastcall.deprecations.warnings import classes
from lastcall.deprecations.warnings.attribute_refs import AttributeRef
from lastcall.deprecations.warnings.callees import function_of
from lastcall.deprecations.warnings.evaluator import value_of
from lastcall.deprecations.warnings.program import Program
from lastcall.deprecations.warnings.signatures import unwrapped
from lastcall.deprecations.warnings.syntax import Definition, dotted
from lastcall.deprecations.warnings.values import Closure, Globals, InstanceValue, Value, Wrapper
from lastcall.routes import Route
from lastcall.semantic.lookup.modules import Module
from lastcall.semantic.lookup.presence import Found, presence
from lastcall.semantic.lookup.values import Scope
from lastcall.syntax.deprecation_words import is_about_warnings


class NamedValue(NamedTuple):
    """`value` is what reading the name gives. `member` is what its holder keeps, so a property is not read."""

    program: Program
    ref: AttributeRef
    member: Value
    value: Value

    @property
    def is_property(self) -> bool:
        return isinstance(self.member, Wrapper) and self.member.kind == "property"

    @property
    def callee(self) -> tuple[Closure, int] | None:
        return None if self.is_property else function_of(self.program, self.value)

    @property
    def definition(self) -> Definition | None:
        """The `def` of a function, a method or a property."""
        function = unwrapped(self.member)
        return function.node if isinstance(function, Closure) and isinstance(function.node, Definition) else None


def named_value(release: Readers, site: UseSite, route: Route) -> NamedValue | None:
    """None if the route may name several things, or is not known to name any."""
    program, refs = release.python.program, release.python.values.of_route(site.importer, route)
    if len(refs) != 1:
        return None
    ref = refs[0]
    member = value = value_of(program, ref.read)
    if not isinstance(ref.holder, Globals):
        class_ = ref.holder.of if isinstance(ref.holder, InstanceValue) else ref.holder
        member = value_of(program, lambda run: classes.inherited(run, class_, ref.name))
    return NamedValue(program, ref, member, value)


def offers(module: Module, name: str) -> bool:
    """Whether the name is meant to be taken from the module. A plain module's imports are its own affair."""
    summary = module.summary
    if summary.star_names is not None:
        is_offered = name in summary.star_names or (name in summary.declarations and module.is_own)
    else:
        is_offered = name in summary.declarations or module.path.stem == "__init__" or not summary.declarations
    link = summary.imports.get(name)
    is_whole_module = link is not None and not link.name
    return is_offered and not is_whole_module


def is_offered(release: Readers, site: UseSite, route: Route) -> bool:
    """Whether the release has the route's last name and, if that is a Python module's, means it to be used."""
    found = presence(release.lookup, site.importer, route)
    if not isinstance(found, Found):
        return False
    holder, name = route.holder, route.name
    modules = [each.module for each in release.lookup.follow(site.importer, holder).values if isinstance(each, Scope)]
    return not site.is_python or all(offers(each, name) or name in each.summary.declarations for each in modules)


def with_parents(*modules: str) -> list[str]:
    """The public ones among these modules and the packages above them, the shortest first."""
    names = [".".join(each.split(".")[: count + 1]) for each in modules for count in range(each.count(".") + 1)]
    return sorted(filter(is_public, dict.fromkeys(names)), key=lambda name: name.count("."))


def public_home(program: Program, start: Globals, modules: list[str], name: str, value: Value) -> Globals | None:
    """The first public module that offers the value under this name: one of `modules`, or a package above one."""
    for home in with_parents(*modules):
        found = program.module(start, home)
        if isinstance(found, Globals) and offers(found.module, name) and program.exported(found, name) is value:
            return found
    return None


def only_warns(statement: ast.stmt) -> bool:
    """Whether the statement is a docstring, an import, a warning, or a test that leads to nothing else."""
    match statement:
        case ast.Expr(ast.Constant()) | ast.Import() | ast.ImportFrom() | ast.Pass():
            return True
        case ast.Expr(ast.Call(callee)):
            return is_about_warnings(dotted(callee))
        case ast.If(test, body, orelse):
            binds_name = any(isinstance(each, ast.NamedExpr) for each in ast.walk(test))
            return not binds_name and all(map(only_warns, [*body, *orelse]))
    return False
