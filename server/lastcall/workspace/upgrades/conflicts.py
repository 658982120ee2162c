"""Finds what stands in the way of installing a target: the project's Python or Node, and its other packages."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lastcall.analysis.findings import Finding
from lastcall.analysis.ignores import ignores_in
from lastcall.analysis.policy import covers
from lastcall.deprecations.lifecycle import deadline
from lastcall.deprecations.notice import Notice
from lastcall.deprecations.notices.rules import library_pack, notice_rule
from lastcall.model import Language
from lastcall.project.environment import Package
from lastcall.project.environment.runtimes import RUNTIMES
from lastcall.project.ranges import bounds_of
from lastcall.syntax.document import Document
from lastcall.syntax.plain import PlainText
from lastcall.syntax.source import Source
from lastcall.text import Span
from lastcall.versions import is_older
from lastcall.workspace.targets import Target
from lastcall.workspace.upgrades.metadata import admits, installed_names, needs_of
from lastcall.workspace.upgrades.projects import ProjectFiles, import_names, imported_names
from lastcall.workspace.workspace import Workspace

_RULE_NAMES: dict[Language, str] = {"python": "requires_python", "typescript": "engines.node"}


class _Conflict(NamedTuple):
    release: Package
    name: str
    text: str
    # The other package, if there is one.
    other: Package | None = None


def conflicts(workspace: Workspace, projects: Sequence[ProjectFiles]) -> list[tuple[Document, Finding]]:
    """Returns each once: on the first import of the package that is in the way, else on a manifest's line."""
    targets, found = workspace.targets, {}
    by_packages: dict[object, list[_Conflict]] = {}
    for project in projects:
        target = targets.of(project.folder, project.language) if workspace.has_libraries(project.folder) else None
        if target is None:
            continue
        key = (id(target), *workspace.environment.dependencies.declared(project.folder, project.language))
        # An installer may choose other versions of what these bring along, so those are in nobody's way.
        target = target._replace(releases=targets.chosen(project.folder, project.language))
        if key not in by_packages:
            by_packages[key] = list(_of_packages(workspace, project, target))
        for conflict in [*_of_runtime(workspace, project, target), *by_packages[key]]:
            if place := _place(workspace, project, conflict):
                found[place[0].path, conflict.release.name, conflict.name] = (*place, conflict)
    findings = ((document, _finding(workspace, document, span, each)) for document, span, each in found.values())
    return [(document, finding) for document, finding in findings if finding]


def _of_runtime(workspace: Workspace, project: ProjectFiles, target: Target) -> Iterator[_Conflict]:
    folder, language, _ = project
    runtime = RUNTIMES[language]
    pack = workspace.configuration(folder).rules.by_pack_name.get(runtime) or library_pack(runtime, language)
    floor = workspace.versions(folder, pack).floor
    if floor is None:
        return

    def excludes_floor(package: Package | None) -> str | None:
        wanted = needs_of(workspace.files, package).runtime if package else None
        bounds = bounds_of(wanted, "pep440" if language == "python" else "npm") if wanted else None
        # A floor of 18 or 3.9 stands for its whole series.
        spelled = floor.version.removesuffix(".0").removesuffix(".0")
        parts = max(len(spelled.split(".")), 2 if language == "python" else 1)
        lowest = ".".join(bounds.floor.split(".")[:parts]) if bounds and bounds.floor else None
        return wanted if lowest and is_older(floor.version, lowest, language) else None

    for release in target.releases.values():
        wanted = excludes_floor(release)
        if wanted and wanted != excludes_floor(workspace.environment.installed(folder, release.name, language)):
            text = f"It needs {runtime.title()} {wanted}, and the project supports {floor.version} ({floor.origin})."
            yield _Conflict(release, _RULE_NAMES[language], text)


def _of_packages(workspace: Workspace, project: ProjectFiles, target: Target) -> Iterator[_Conflict]:
    """npm can nest any dependency but a peer, so only peers conflict there."""
    (folder, language, _), files, environment = project, workspace.files, workspace.environment
    python = environment.python(folder) if language == "python" else None
    direct = set(environment.dependencies.declared(folder, language))
    names = {name for site in python.sites for name in installed_names(files, site, language)} if python else set()
    for name in sorted(names | direct):
        package = target.environment.installed(folder, name, language)
        if package is None:
            continue
        needs = needs_of(files, package, python.version if python else None, about=target.releases)
        is_target = name in target.releases
        for needed, wanted in (needs.packages if language == "python" else needs.peers).items():
            now, then = (each.installed(folder, needed, language) for each in (environment, target.environment))
            if then is None or admits(wanted, then.version or "", language) is not False:
                continue
            if needed in target.releases and now and then != now and admits(wanted, now.version or "", language):
                text = f"{name} {package.version} needs {needed} {wanted}, which excludes {then.version}."
                yield _Conflict(then, f"excluded_by.{name}", text, package)
            elif is_target and language == "typescript":
                yield _Conflict(package, f"needs.{needed}", f"It needs {needed} {wanted}, and {then.version} is here.")


def _place(workspace: Workspace, project: ProjectFiles, conflict: _Conflict) -> tuple[Document, Span] | None:
    """None if the project neither imports nor declares the package, which an installer is then free to move."""
    files = workspace.files
    if conflict.other:
        names = import_names(files, conflict.other)
        for path in project.paths:
            for name in sorted(names & imported_names(files, path)):
                source = files.optional(path)
                if isinstance(source, Source):
                    for statement in source.imports_with(name.removeprefix("@")):
                        return source, statement.module_span
    name = (conflict.other or conflict.release).name
    requirements = workspace.environment.dependencies.requirements(project.folder, name, project.language)
    if not requirements:
        return None
    requirement = requirements[0]
    text = requirement.document.text
    start = requirement.span.start if requirement.span else text.data.lower().find(requirement.name.encode())
    line = text.line_around(max(start, text.content_start))
    named = text.data.lower().rfind(requirement.name.encode(), line.start, start + len(requirement.name))
    return requirement.document, Span(named, named + len(requirement.name)) if named >= 0 else line


def _finding(workspace: Workspace, document: Document, span: Span, conflict: _Conflict) -> Finding | None:
    """None if the settings or a comment hide it."""
    release, today = conflict.release, workspace.options.today
    notice = Notice(
        package=release.name,
        name=conflict.name,
        text=conflict.text,
        path=Path(),
        line=0,
        is_broken=True,
        target=release.version,
    )
    rule = notice_rule(notice, library_pack(release.name, release.language))
    policy = workspace.configuration(document.path.parent).policy
    comments = [] if isinstance(document, PlainText) else ignores_in(document)
    on_line = (each for each in comments if each.line == document.text.line_of(span.start) and each.is_active(today))
    if not policy.is_selected(rule) or any(covers(code, rule.code) for each in on_line for code in each.codes):
        return None
    message = f"{deadline(rule, today)}: {conflict.text}"
    symbol = (conflict.other or release).name
    return Finding(rule, span, symbol, message, policy.severity_of(rule) or "error", "removed")
