"""Of several modules that export the same thing, a project takes it from one."""

import re

from msgspec.structs import replace

from lastcall.deprecations.catalogue import home_of, hosts_of
from lastcall.deprecations.context import Context, Match
from lastcall.text import encode
from lastcall.versions import is_older


def usual_home(match: Match, new: str) -> str:
    """The export `new`, or an equally good one that the project imports already."""
    context, (module, _, name) = match.context, new.partition("#")
    catalogue, old_module = context.pack.catalogue, match.symbol.partition("#")[0]
    chosen = catalogue.exports(module).get(name) if catalogue and module != old_module else None
    if catalogue is None or chosen is None:
        return new
    hosts, since = hosts_of(context), chosen.history.since or "0"
    newest = hosts.floor if hosts.floor and is_older(since, hosts.floor) else since
    if chosen.is_type:
        # No host loads a type, and the project builds with what it imports already.
        newest = catalogue.newest
    in_use = [
        each.module
        for each in catalogue.live(name, chosen)
        if (each.name, each.identity, each.is_type) == (name, chosen.identity, chosen.is_type)
        and not is_older(newest, each.history.since or "0")
        and context.once(_is_imported, (each.module, name))
    ]
    if module in in_use or not in_use:
        return new
    rule = replace(match.rule, prefer=in_use)
    home = home_of(context.index, module, name, None, hosts._replace(floor=newest), rule)
    return home.export.symbol if home and not home.doubt and home.export.module in in_use else new


def _is_imported(context: Context, export: tuple[str, str]) -> bool:
    module, name = export
    imported = re.compile(
        rb"""%b\b[^{}]*\}\s*from\s*["']%b["']""" % (re.escape(encode(name)), re.escape(encode(module)))
    )
    return any(context.project.paths_with("typescript", module, name, imported))
