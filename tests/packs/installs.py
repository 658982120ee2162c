"""Real Python interpreters and Django releases, installed on first use. Needs micromamba."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from support.project import REPOSITORY

CACHE = REPOSITORY / ".cache" / "releases"
PROBES = Path(__file__).with_name("probes")

PYTHONS = ["3.8", "3.9", "3.10", "3.11", "3.12", "3.13", "3.14", "3.15"]
# Each release of Django, with an interpreter that it supports.
DJANGOS = {
    **dict.fromkeys(["2.2", "3.0", "3.1", "3.2"], "3.8"),
    **dict.fromkeys(["4.0", "4.1", "4.2"], "3.10"),
    **dict.fromkeys(["5.0", "5.1", "5.2", "6.0", "6.1"], "3.12"),
}
# What Django's optional parts import.
_BESIDE_DJANGO = ["psycopg2-binary", "pytz", "jinja2"]


class Install(NamedTuple):
    python: Path
    site: Path | None = None

    def probe(self, script, given=None):
        """Runs one of the probes, which reads JSON and writes JSON."""
        environment = os.environ | {"PYTHONPATH": str(self.site or ""), "PYTHONDONTWRITEBYTECODE": ""}
        # Without site-packages, where setuptools would stand in for distutils.
        command = [self.python, "-S", PROBES / script]
        done = subprocess.run(command, input=json.dumps(given), env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout.splitlines()[-1])

    def pip(self, *arguments):
        subprocess.run([self.python, "-m", "pip", "--quiet", *arguments], check=True)


def python(version):
    folder = CACHE / f"python-{version}"
    if not (folder / "bin" / "python").exists():
        if shutil.which("micromamba") is None:
            pytest.fail("The interpreters come from conda-forge: install micromamba.")
        command = ["micromamba", "create", "--quiet", "--yes", "--prefix", folder, "--channel", "conda-forge"]
        subprocess.run([*command, f"python={version}", "pip"], check=True)
    return Install(folder / "bin" / "python")


def with_packages(version, name, *requirements):
    base, site = python(version), CACHE / name
    if not site.exists():
        base.pip("install", "--no-compile", "--target", site, *requirements)
    return base._replace(site=site)


def django(version):
    return with_packages(DJANGOS[version], f"django-{version}", f"django=={version}.*", *_BESIDE_DJANGO)


def source(requirement, python_version="3.8"):
    """The folder of an unpacked source distribution."""
    folder = CACHE / f"source-{requirement.rstrip('.*')}"
    if not any(folder.glob("*/")):
        options = ["--no-deps", "--no-binary", requirement.partition("=")[0], "--dest", folder]
        python(python_version).pip("download", *options, requirement)
        shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder, filter="data")
    return next(folder.glob("*/"))


def django_notes(version):
    """A release's notes. Only source distributions hold them, and the newest holds all."""
    newest, python_version = [*DJANGOS.items()][-1]
    return (source(f"django=={newest}.*", python_version) / f"docs/releases/{version}.txt").read_text("utf-8")


def release(pack, version):
    return python(version) if pack == "python" else django(version)


def versions(pack):
    return PYTHONS if pack == "python" else [*DJANGOS]
