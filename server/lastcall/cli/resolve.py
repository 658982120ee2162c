"""`lastcall resolve`: what a position refers to, and so why it has a finding or none."""

import re
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from lastcall.analysis.findings import Analysis, packs_about
from lastcall.cli.run import Run
from lastcall.deprecations.notices.uses import FileUses
from lastcall.model import LastcallError
from lastcall.packs.ruleset import index_of
from lastcall.project.environment import Environment
from lastcall.report.markdown import printable
from lastcall.report.records import shown_path
from lastcall.routes import Route
from lastcall.semantic.lookup.presence import Absent, Found, Presence, presence
from lastcall.semantic.lookup.routes import Lookup
from lastcall.semantic.resolver import Resolver
from lastcall.syntax.document import span_of
from lastcall.syntax.names import Reference
from lastcall.syntax.source import Source
from lastcall.text import Span
from lastcall.workspace.summaries import ProjectModules, Summaries
from lastcall.workspace.workspace import readable


def run(args: Namespace) -> int:
    place = re.fullmatch(r"(.+):([1-9]\d*):([1-9]\d*)", args.place)
    if place is None:
        raise LastcallError(f"{args.place!r} is not FILE:LINE:COLUMN, such as app.py:12:5.")
    args.paths = [Path(place[1])]
    job = Run(args)
    analysis = readable(job.workspace, job.paths[0], job.problems) if job.paths else None
    source = analysis.document if analysis else None
    if analysis is None or not isinstance(source, Source):
        if job.problems:
            return job.finish(0)
        raise LastcallError(f"{place[1]} is excluded, or is not a file of code.")
    offset = source.text.offset(int(place[2]) - 1, int(place[3]) - 1, "utf-32")
    reference = _reference_at(source, Span(offset, offset + 1))
    if reference is None:
        raise LastcallError(f"{args.place}: No name is used here.")
    environments = {"installed": job.workspace.environment}
    if target := job.workspace.targets.of(source.path.parent, source.language):
        environments["target"] = target.environment
    lines = [
        *_pack_routes(analysis, source, reference),
        *_library_routes(source, reference, environments),
        *_findings(analysis, reference),
    ]
    print(printable(f"{reference.name} ({reference.role})"))
    for line in lines or ["It was traced to no import."]:
        print(printable(f"  {line}"))
    return job.finish(0)


def _reference_at(source: Source, span: Span) -> Reference | None:
    for module in FileUses(source).imports:
        if module.reference.statement and module.reference.statement.module_span.touches(span):
            return module.reference
    return source.reference(source.node_at(span))


def _pack_routes(analysis: Analysis, source: Source, reference: Reference) -> Iterator[str]:
    for pack in packs_about(source, analysis.rules, analysis.project):
        index = index_of(pack)
        value = Resolver(index, analysis.project).value(source, reference.term)
        for evidence, routes in (("proven", value.proven), ("likely", value.likely)):
            for route in routes:
                if index.rules_for(route) or index.owns(route):
                    rules = ", ".join(dict.fromkeys(rule.code for rule in index.rules_for(route))) or "no rule"
                    yield f"pack {pack.name}: {route} ({evidence}): {rules}"


def _library_routes(source: Source, reference: Reference, environments: dict[str, Environment]) -> Iterator[str]:
    for route in [Route(reference.name)] if reference.statement else FileUses(source).routes(reference):
        yield f"route: {route}"
        for name, environment in environments.items():
            modules = ProjectModules(environment, Summaries(None), source.language, source.path.parent, {})
            yield f"  {name}: {_described(presence(Lookup(modules), source.path, route))}"


def _described(answer: Presence) -> str:
    if isinstance(answer, Absent):
        return "absent"
    if not isinstance(answer, Found):
        return f"unknown: {answer.reason}"
    for symbol in answer.symbols:
        for declaration, scope in symbol.declarations:
            identity = f", as {':'.join(filter(None, symbol.id))}" if symbol.id else ""
            return f"found at {shown_path(scope.module.path)}:{declaration.line}{identity}"
        if symbol.module:
            return f"found at {shown_path(symbol.module.module.path)}"
    return "found"


def _findings(analysis: Analysis, reference: Reference) -> Iterator[str]:
    """Those on the name, and on the arguments of its call."""
    for finding in analysis.findings:
        cause = finding.match.code if finding.match else None
        if finding.span.touches(span_of(reference.node)) or (cause and cause.node == reference.node):
            yield f"finding: {finding.rule.code}: {finding.message}"
