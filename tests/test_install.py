"""The package works once installed, away from the checkout."""

import json
import shutil
import subprocess
import sys

import pytest

from support.project import REPOSITORY, TODAY, in_register
from support.wire import Wire

pytestmark = pytest.mark.install


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, **options).stdout


def wheel(folder):
    run(sys.executable, "-m", "build", "--outdir", folder, REPOSITORY)
    return next(folder.glob("*.whl"))


def git_url(folder):
    run("git", "clone", "--quiet", REPOSITORY, folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_check_and_serve(openclaw, tmp_path_factory, source):
    environment = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", environment)
    package = source(tmp_path_factory.mktemp("source"))
    run(environment / "bin/pip", "install", "--constraint", REPOSITORY / "requirements.lock", package)
    lastcall = environment / "bin/lastcall"

    shutil.copytree(REPOSITORY / "examples/neko-reminder", openclaw.root / "reminder")
    text = in_register('api.on("deactivate", stop);')
    uri = openclaw.write("index.ts", text).as_uri()
    report = json.loads(run(lastcall, "check", "--exit-zero", "--format", "json", "--today", TODAY))
    assert report["findings"] == openclaw.findings() != []

    with Wire([lastcall], ("serve", "--stdio")) as wire:
        wire.initialize()
        wire.open(uri, text)
        assert "openclaw/deactivate-hook" in [each["code"] for each in wire.diagnostics(uri, bool)]
