"""Whether a tag's advice is a plain rename."""

from pathlib import Path

from lastcall.deprecations.notice import Use
from lastcall.deprecations.sentences import replacement_in
from lastcall.deprecations.tags.overloads import takes_count
from lastcall.semantic.lookup.routes import Lookup, Reached, split_route
from lastcall.semantic.lookup.signatures import parameters_of
from lastcall.semantic.lookup.values import Declared, Symbol
from lastcall.syntax.summary import Declaration, Named, ValueOf


def new_name(lookup: Lookup, importer: Path, use: Use, text: str, called: list[Declared]) -> str | None:
    """The one public name that the text advises, if it stands beside the old one and can be used in the same way.

    `called` are the overloads that the use may call.
    """
    specifier, steps = split_route(use.route)
    old = lookup.follow_steps(importer, specifier, steps)
    if not steps or len(old.symbols) != 1:
        return None
    old_name = steps[-1][1:]
    qualifier, _, name = (replacement_in(text, old_name) or "").rpartition(".")
    if not name or name.startswith("_") or name == old_name or old_name == "default":
        return None
    new = lookup.follow_steps(importer, specifier, [*steps[:-1], f".{name}"])
    if len(new.symbols) != 1 or not _is_current(new.symbols[0]) or not _is_owner(qualifier, new.symbols[0]):
        return None
    count = len(use.arguments) if use.action == "call" and not use.has_unpacked else None
    return name if _can_stand_in(lookup, old, new, called, count) else None


def _is_current(symbol: Symbol) -> bool:
    has_tagged_link = any(hop.link and hop.link.deprecated is not None for hop in symbol.hops)
    return not has_tagged_link and any(declaration.deprecated is None for declaration, _ in symbol.declarations)


def _is_owner(qualifier: str, symbol: Symbol) -> bool:
    """Whether `Cart` in the advice `Cart.count` is what holds the symbol, and not something else with a `count`."""
    scope = symbol.declarations[0].scope
    owners = [scope.prefix.rstrip(".").rpartition(".")[2], symbol.receiver.name if symbol.receiver else ""]
    owners.append("this" if symbol.receiver else scope.module.package.rpartition("/")[2])
    written = qualifier.removesuffix(".prototype").rpartition(".")[2]
    return not written or written.lower() in (owner.lower() for owner in owners)


def _can_stand_in(lookup: Lookup, old: Reached, new: Reached, called: list[Declared], count: int | None) -> bool:
    before, after = ([declaration for declaration, _ in each.symbols[0].declarations] for each in (old, new))
    if before == after or all(_is_alias(declaration, new.symbols[0].name) for declaration in before):
        return True
    if any(declaration.kind in ("class", "interface", "alias", "namespace") for declaration in before + after):
        return False
    if before[0].is_static != after[0].is_static:
        return False
    if used := called or lookup.types.overloads(old.values):
        offered = [o for o in lookup.types.overloads(new.values) if o.declaration.deprecated is None]
        return all(any(_takes_same_call(one, other, count) for other in offered) for one in used)
    return before[0].type is not None and before[0].type == after[0].type


def _is_alias(declaration: Declaration, name: str) -> bool:
    """Whether it is only another name for `name`, or extends it with nothing."""
    extends_only = len(declaration.bases) == 1 and not declaration.members
    target = declaration.bases[0] if extends_only else declaration.type
    if isinstance(target, Named) and declaration.kind in ("alias", "interface", "class"):
        return target.name == name and target.arguments == tuple(Named(p.name) for p in declaration.type_parameters)
    return target == ValueOf(name)


def _takes_same_call(old: Declared, new: Declared, count: int | None) -> bool:
    """`count` is that of the arguments, or None for any call."""
    before, after = parameters_of(old)[:count], parameters_of(new)[:count]
    if not (old.signature and new.signature) or old.signature.returns != new.signature.returns:
        return False
    fewest = sum(not parameter.is_optional for parameter in before)
    if len(after) < len(before) or not takes_count(new, fewest if count is None else count):
        return False
    new_names = {parameter.name for parameter in parameters_of(new)}
    for one, other in zip(before, after, strict=False):
        # With no types to compare, or with a name in another position, the names must agree.
        names_matter = one.type is None or one.name in new_names
        if (one.type, one.kind) != (other.type, other.kind) or (names_matter and one.name != other.name):
            return False
    return True
