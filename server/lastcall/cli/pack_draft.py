"""`lastcall pack draft`."""

import re
from argparse import Namespace
from importlib.resources import files
from string import Template

import msgspec
from rich.console import Console
from rich.progress import Progress

from lastcall.cli import pack_draft_installed
from lastcall.drafting.history import catalogue_of
from lastcall.drafting.members_file import MemberRules
from lastcall.drafting.releases import UnpackedRelease
from lastcall.model import LastcallError
from lastcall.packs.catalogue import CATALOGUE_FILE, Catalogue, CatalogueFile
from lastcall.packs.loader import PACK_FILE
from lastcall.report.markdown import printable
from lastcall.report.words import counted


def run(args: Namespace) -> int:
    if bool(args.releases) == bool(args.installed):
        raise LastcallError("Name either the folders of releases, or one library with --installed.")
    if args.installed:
        return pack_draft_installed.run(args)
    releases = [UnpackedRelease(folder) for folder in args.releases]
    members = MemberRules(args.out)
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Reading releases", total=len(releases))
        drafted = catalogue_of(releases, lambda _: progress.advance(task), members)
    # One name to a line keeps a diff readable. A tab for their indentation keeps the file small.
    text = msgspec.json.format(msgspec.json.encode(drafted), indent=1).replace(b"\n      ", b"\n\t") + b"\n"
    # Reading it back refuses what a pack could not load, before anything is overwritten.
    catalogue = Catalogue(lambda: text).data
    try:
        args.out.mkdir(parents=True, exist_ok=True)
        (args.out / CATALOGUE_FILE).write_bytes(text)
        member_files = members.write()
        if not (args.out / PACK_FILE).exists():
            (args.out / PACK_FILE).write_bytes(_first_pack_file(catalogue.package).encode())
    except OSError as error:
        raise LastcallError(f"{error.filename}: {error.strerror}.") from None
    print(printable(f"Wrote {args.out / CATALOGUE_FILE}: {_summary(catalogue)}."))
    for path, count in member_files.items():
        print(printable(f"Wrote {path}: {counted(count, 'removed member')}."))
    return 0


def _first_pack_file(package: str) -> str:
    template = Template(files("lastcall.drafting").joinpath("pack.toml.template").read_text(encoding="utf-8"))
    return template.substitute(package=package, name="-".join(re.findall("[a-z0-9]+", package.lower())))


def _summary(catalogue: CatalogueFile) -> str:
    groups = [group for module in catalogue.modules.values() for group in module.exports]
    removed = sum(len(group.values + group.types) for group in groups if group.removed_in)
    tagged = sum(len(group.values + group.types) for group in groups if group.since and group.deprecated is not None)
    return (
        f"{counted(len(catalogue.releases), 'release')} up to {catalogue.releases[-1]}, "
        f"{counted(len(catalogue.modules), 'subpath')}, {counted(removed, 'removed export')}, {tagged} deprecated"
    )
