"""`lastcall record` runs real interpreters, and `check` shows what they warned of."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support.project import REPOSITORY

SITE = ".venv/lib/python3.11/site-packages"
RECORD = ".lastcall/record.json"
SHOP = """
import warnings

def price(amount, rounding=None):
    if isinstance(amount, float):
        warnings.warn("Floats will be removed in shop 3.0.", DeprecationWarning, stacklevel=2)
    return amount

def label(text):
    if not text:
        warnings.warn("An empty label is deprecated.", FutureWarning)
    return text

def tally(items):
    warnings.warn("tally is deprecated. Use total.", DeprecationWarning, stacklevel=2)
    return total(items)

def total(items):
    return sum(items)

def setup(settings):
    if hasattr(settings, "OLD_MODE"):
        warnings.warn("The OLD_MODE setting is deprecated.", PendingDeprecationWarning)
"""
APP = """
import json
import shop

def due(text):
    return str(shop.price(json.loads(text)))
"""


class Recorder:
    def __init__(self, project):
        self.project = project
        self.environment = os.environ | {"PYTHONPATH": str(project.root / SITE)}
        project.write("pyproject.toml", '[project]\nname = "app"\ndependencies = ["shop>=2.0"]\n')
        project.write("app.py", APP)
        self.install("shop", "2.0", SHOP)

    def install(self, name, version, code):
        for old in (self.project.root / SITE).glob(f"{name}-*"):
            shutil.rmtree(old)
        self.project.write(f"{SITE}/{name}.py", code)
        self.project.write(f"{SITE}/{name}-{version}.dist-info/RECORD", f"{name}.py,,\n")

    def record(self, *command):
        """In this process, which saves starting Lastcall. The command's own output is not kept."""
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PYTHONPATH", self.environment["PYTHONPATH"])
            return self.project.run("record", "--", *command)

    def script(self, code, *flags):
        self.project.write("main.py", code)
        outcome = self.record(sys.executable, *flags, "main.py")
        assert outcome.status == 0, outcome.err
        return outcome

    def start(self, *command):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, env=self.environment, text=True, **pipes)

    def places(self):
        return [(found["path"], found["line"], found["rule"]) for found in self.project.findings()]


@pytest.fixture
def recorder(project):
    return Recorder(project)


LASTCALL = [str(Path(sys.executable).with_name("lastcall")), "record", "--"]
PRICE = ("app.py", 5, "shop/price")


def test_a_warning_that_depends_on_a_value_becomes_a_dated_finding(recorder):
    assert recorder.places() == []
    outcome = recorder.script("import app\napp.due('1.5')\napp.due('2.5')\napp.due('3')\n")
    assert f"Recorded 1 deprecation warning in {Path(RECORD)}." in outcome.err
    [found] = recorder.project.findings()
    assert (found["line"], found["column"], found["symbol"], found["removed_in"]) == (5, 21, "price", "3.0")
    assert found["message"].endswith("Floats will be removed in shop 3.0. (seen in a run)")


@pytest.mark.parametrize(
    ("runner", "header"),
    [
        (["pytest", "-p", "no:cacheprovider", "-W", "ignore"], ""),
        (["pytest", "-p", "no:cacheprovider", "-p", "xdist.plugin", "-n", "1"], ""),
        (["unittest"], "import warnings; warnings.resetwarnings(); warnings.simplefilter('ignore')"),
    ],
)
def test_under_a_test_runner(recorder, monkeypatch, runner, header):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    test = f"import unittest, app\nclass T(unittest.TestCase):\n  def test(self):\n    {header}\n    app.due('1.5')\n"
    recorder.project.write("test_app.py", test)
    assert recorder.record(sys.executable, "-m", *runner).status == 0
    assert recorder.places() == [PRICE]


def test_each_caller_is_found_where_the_library_blames_itself_and_warns_once(recorder):
    recorder.script("import sys, shop\nempty = sys.argv[0][:0]\nshop.label(empty)\nshop.label(empty * 2)\n")
    assert recorder.places() == [("main.py", 3, "shop/label"), ("main.py", 4, "shop/label")]


def test_compiled_code_warns_past_a_filter_that_ignores_it(recorder):
    recorder.script("class Odd:\n  def __int__(self): return True\nnumber = int(Odd())\nfilters = []\n", "-W", "ignore")
    assert recorder.places() == [("main.py", 3, "python/int")]


def test_one_use_is_one_finding(recorder):
    code = "import sys, threading, shop\nshop.tally([shop.price(len(sys.argv) / 2)])\nthreading.currentThread()\n"
    recorder.script(code)
    assert [rule for _, _, rule in recorder.places()][:2] == ["shop/tally", "shop/price"]
    assert ["seen in a run" in found["message"] for found in recorder.project.findings()] == [False, True, False]


def test_a_recorded_warning_has_the_fix_that_it_names(recorder):
    recorder.install(
        "shop",
        "2.0",
        SHOP.replace("def tally(items):\n", "import os\ndef tally(items):\n  if os.getpid():\n").replace(
            "    return total(items)", "  return total(items)"
        ),
    )
    recorder.project.write("main.py", "import shop\nshop.tally([1])\n")
    assert recorder.places() == []
    recorder.script("import shop\nshop.tally([1])\n")
    recorder.project.run("fix", "--review")
    assert recorder.project.read("main.py") == "import shop\nshop.total([1])\n"


def test_what_a_library_causes_or_a_test_expects_is_left_out(recorder):
    recorder.install("mall", "1.0", "import shop\ndef open(rent):\n  shop.price(rent)\n")
    code = "import sys, unittest, mall, shop\nrent = len(sys.argv) / 2\nmall.open(rent)\n"
    outcome = recorder.script(f"{code}with unittest.TestCase().assertWarns(Warning):\n  shop.price(rent)\n")
    assert "only an upgrade of mall" in outcome.err
    assert recorder.places() == []


def test_a_setting_is_reported_where_it_is_set(recorder):
    recorder.project.write("conf.py", "DEBUG = True\nOLD_MODE = 1\n")
    recorder.script("import conf, shop\nshop.setup(conf)\n")
    assert recorder.places() == [("conf.py", 2, "shop/OLD_MODE")]


def test_a_warning_with_no_line_of_the_project_is_printed(recorder):
    outcome = recorder.record(sys.executable, "-W", "ignore", "-c", "import shop; shop.price(1.5)")
    assert "On no line of the project: Floats will be removed" in outcome.err


def test_a_record_follows_its_statement_and_lapses_with_it_or_the_version(recorder):
    recorder.script("import app\napp.due('1.5')\n")
    recorder.project.write("app.py", f"\ufeff# 注{APP}".replace("\n", "\r\n").replace("    ", "\t").encode())
    assert recorder.places() == [("app.py", 6, "shop/price")]
    recorder.project.write("app.py", APP.replace("json.loads(text)", "int(text)"))
    assert recorder.places() == []
    recorder.project.write("app.py", APP)
    assert recorder.places() == [PRICE]
    recorder.install("shop", "2.1", SHOP)
    assert recorder.places() == []


def test_a_command_replaces_only_its_own_warnings_and_only_if_it_passes(recorder):
    recorder.script("import app\napp.due('1.5')\n")
    recorder.record(sys.executable, "-c", "pass")
    recorder.project.write("main.py", "raise SystemExit(3)")
    assert recorder.record(sys.executable, "main.py").status == 3
    assert recorder.places() == [PRICE]
    recorder.script("import app\napp.due('1')\n")
    assert recorder.places() == []


@pytest.mark.parametrize("flags", [[], ["-W", "error"]])
def test_the_command_behaves_as_it_does_alone(recorder, flags):
    recorder.project.write(f"{SITE}/sitecustomize.py", "import sys\nsys.customised = True\n")
    code = "import app, pickle, shop, sys, warnings\nprint(input(), sys.customised, sys.path, warnings.filters)\n"
    code += "class Holder: warn = warnings.warn\nassert pickle.loads(pickle.dumps(warnings.warn)) is warnings.warn\n"
    recorder.project.write("main.py", f"{code}shop.label('')\napp.due('1.5')\nHolder().warn('hi')\nsys.exit(7)\n")
    alone, watched = (recorder.start(*before, sys.executable, *flags, "main.py") for before in ([], LASTCALL))
    (out, err), (watched_out, watched_err) = alone.communicate("typed"), watched.communicate("typed")
    assert (watched.returncode, watched_out) == (alone.returncode, out)
    assert watched_err.rpartition("lastcall: Recorded")[0] == err


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signal")
def test_a_signal_reaches_the_command_and_what_was_seen_is_kept(recorder):
    code = "import app, time\napp.due('1.5')\ntime.sleep(0.2)\nprint(flush=True)\ninput()"
    running = recorder.start(*LASTCALL, sys.executable, "-c", code)
    running.stdout.readline()
    running.terminate()
    assert running.wait() == 128 + signal.SIGTERM
    running.communicate()
    assert recorder.places() == [PRICE]


def test_what_could_not_be_watched_or_run_is_said(recorder):
    assert "no Python or Node process could be watched" in recorder.record(sys.executable, "-I", "-c", "").err
    assert recorder.record("no-such-program")[::2] == (
        2,
        "lastcall: no-such-program cannot be run: No such file or directory.\n",
    )
    assert "Name the command" in recorder.record().err


@pytest.mark.parametrize(("text", "cause"), [("{", "damaged"), ('{"format": 2, "warnings": {}}', "has format 2")])
def test_a_record_that_cannot_be_read_is_named_and_kept(recorder, text, cause):
    recorder.project.write(RECORD, text)
    [unchecked] = json.loads(recorder.project.run("check", "--format", "json").out)["unchecked"]
    assert cause in unchecked["message"]
    assert recorder.record(sys.executable, "-c", "").status == 2
    assert recorder.project.read(RECORD) == text


def test_a_record_of_format_1_from_another_machine_is_read(recorder):
    recorder.project.write(".lastcall/record-ci.json", (REPOSITORY / "tests/released/record/record.json").read_bytes())
    assert recorder.places() == [PRICE]


KIT = """
const util = require("util");
exports.pad = (width) => {
  if (typeof width === "string") process.emitWarning("A string will be removed in kit 3.0.", "DeprecationWarning");
};
exports.make = () => util.deprecate(() => 1, "This maker is deprecated.", "KIT1");
"""
MAIN = """
const kit = require("kit");
const old = kit.make(), 注 = "🦞"; kit.pad(process.argv[1]);
console.log(old(), process.noDeprecation);
old();
process.exitCode = 4;
"""


@pytest.mark.node
@pytest.mark.parametrize("flags", [[], ["--no-deprecation"]])
def test_node(recorder, flags):
    recorder.project.write("node_modules/kit/package.json", '{"name": "kit", "version": "2.0.0"}')
    recorder.project.write("node_modules/kit/index.js", KIT)
    recorder.project.write("main.js", f"{MAIN}globalThis['Buf' + 'fer'](1);\n")
    alone, watched = (recorder.start(*before, "node", *flags, "main.js") for before in ([], LASTCALL))
    (out, err), (watched_out, watched_err) = alone.communicate(), watched.communicate()
    assert (watched.returncode, watched_out) == (4, out)
    assert watched_err.rpartition("lastcall: Recorded")[0] == err.replace(
        f"node:{alone.pid}", "node:" + watched_err[6:].partition(")")[0]
    )
    found = [
        (each["line"], each["rule"])
        for each in recorder.project.findings("main.js")
        if "seen in a run" in each["message"]
    ]
    assert found == [(2, "kit/pad"), (3, "kit/KIT1"), (4, "kit/KIT1"), (6, "node/DEP0005")]
