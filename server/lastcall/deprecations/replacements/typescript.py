"""Proposes the name that a TypeScript tag advises, if it stands beside the old one and can be used in the same way."""

from collections.abc import Iterator

from lastcall.deprecations.replacements.sites import UseSite
from lastcall.deprecations.tags.overloads import possible_overloads, takes_count
from lastcall.packs.schema import Change
from lastcall.semantic.lookup.routes import Lookup, Reached
from lastcall.semantic.lookup.signatures import parameters_of
from lastcall.semantic.lookup.values import Declared, Symbol
from lastcall.syntax.summary import Declaration, Named, ValueOf


def proposals(site: UseSite) -> Iterator[Change]:
    use, options, lookup = site.use, site.advice.options, site.current.lookup
    # What a target newly advises may mean something else today, and declarations would not show that.
    is_for_target = site.notice.target and not site.notice.is_broken
    if len(options) != 1 or site.name in ("", "default") or is_for_target:
        return
    qualifier, _, name = options[0].rpartition(".")
    old, new = (lookup.follow(site.importer, route) for route in (use.route, site.route_after(name)))
    is_name = name.replace("$", "_").isidentifier()
    if not is_name or any(len(each.symbols) != 1 or not each.symbols[0].declarations for each in (old, new)):
        return
    overloads = lookup.types.overloads(lookup.callees(old.values)) if use.action == "call" else ()
    called = possible_overloads(lookup, site.importer, use, overloads)
    count = len(use.arguments) if use.action == "call" and not use.has_unpacked else None
    if _is_owner(qualifier, new.symbols[0]) and _can_stand_in(lookup, old, new, called, count):
        yield Change(rename=name)


def _is_owner(qualifier: str, symbol: Symbol) -> bool:
    """Whether `Cart` in the advice `Cart.count` is what holds the symbol, and not something else with a `count`."""
    scope = symbol.declarations[0].scope
    owners = [scope.prefix.rstrip(".").rpartition(".")[2], symbol.receiver.name if symbol.receiver else ""]
    owners.append("this" if symbol.receiver else scope.module.package.rpartition("/")[2])
    written = qualifier.removesuffix(".prototype").rpartition(".")[2]
    # A package is often imported under its first letters, as in `z.string()`.
    is_short_form = not symbol.receiver and len(written) <= 2 and owners[-1].startswith(written)
    return not written or is_short_form or written.lower() in (owner.lower() for owner in owners)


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
