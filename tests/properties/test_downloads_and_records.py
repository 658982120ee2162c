"""Damage in what comes from an index or a run gets a message. It is never a crash, and never a silent all-clear."""

import json
import os
import shutil
import sys
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lastcall.deprecations import sentences
from lastcall.deprecations.replacements.advice import advice_in
from lastcall.routes import ELEMENT, INSTANCE, RESULT, Route, Step, member, parameter, parse_route
from lastcall.workspace.recording.attribution import StackFrame, WarningEvent
from lastcall.workspace.recording.update import update_record
from support import shop
from support.damage import TEXTS, any_bytes_in, any_value_in
from support.index import SIMPLE_JSON, distribution, install, tarred, zipped

pytestmark = pytest.mark.stress

OLD = {"shop/__init__.py": "def tally(items): return sum(items)\n"}
NEW = {"shop/__init__.py": "def total(items): return sum(items)\n"}
WHEEL = distribution("shop", "3.0", NEW, requires=['kit>=1 ; python_version < "3"'], python=">=3.8")
METADATA = "shop-3.0.dist-info/METADATA"
ARCHIVES = {
    "shop-3.0-py3-none-any.whl": zipped(WHEEL),
    "shop-3.0.tar.gz": tarred({"shop-3.0/PKG-INFO": WHEEL[METADATA], **{f"shop-3.0/{k}": v for k, v in NEW.items()}}),
}
QUICK = settings(max_examples=settings.default.max_examples // 2)


@pytest.fixture
def app(project, index):
    """Release 3.0 of either package lacks what the project calls."""
    project.write("pyproject.toml", '[project]\nname = "app"\nrequires-python = ">=3.11"\ndependencies = ["shop>=2"]\n')
    project.write("main.py", "import shop\nshop.tally([1])\n")
    install(project, "shop", "2.0", OLD)
    project.write("package.json", '{"name": "app", "dependencies": {"kit": "^2.0.0"}}')
    project.write("node_modules/kit/package.json", '{"name": "kit", "version": "2.0.0"}')
    project.write("node_modules/kit/index.d.ts", "export declare function grab(): void;\n")
    project.write("main.ts", 'import { grab } from "kit";\ngrab();\n')
    return project


def assert_found_or_refused(app, file, target):
    shutil.rmtree(os.environ["XDG_CACHE_HOME"], ignore_errors=True)
    outcome = app.run("check", file, "--target", target)
    assert "bug in Lastcall" not in outcome.out + outcome.err
    is_refused = "is not published" in outcome.out or (outcome.status == 2 and outcome.err.startswith("lastcall: "))
    assert "Would break" in outcome.out or is_refused, outcome


@pytest.mark.parametrize("speaks_json", [True, False])
@QUICK
@given(data=st.data())
def test_any_page_of_a_python_index(app, index, speaks_json, data):
    index.projects.clear()
    index.wheel("shop", "3.0", NEW, python=">=3.8", yanked=False)
    [file] = index.projects["shop"]
    if speaks_json:
        page = data.draw(any_value_in({"meta": {"api-version": "1.0"}, "name": "shop", "files": [file]}))
        index.pages["/simple/shop/"] = (json.dumps(page).encode(), SIMPLE_JSON)
    else:
        page = f'<a href="{file["url"]}#sha256={file["hashes"]["sha256"]}" data-requires-python="&gt;=3.8">shop</a>'
        index.pages["/simple/shop/"] = (data.draw(any_bytes_in(page.encode())), "text/html")
    assert_found_or_refused(app, "main.py", "shop=latest")


@QUICK
@given(data=st.data())
def test_any_packument(app, index, data):
    index.packuments.clear()
    index.npm("kit", "3.0.0", {"index.d.ts": "export declare function take(): void;\n"})
    index.packuments["kit"] = data.draw(any_value_in(index.packuments["kit"]))
    assert_found_or_refused(app, "main.ts", "kit=latest")


@QUICK
@given(data=st.data())
def test_any_manifest_of_an_npm_release(app, index, data):
    manifest = {
        "name": "kit",
        "version": "3.0.0",
        "engines": {"node": ">=18"},
        "dependencies": {},
        "peerDependencies": {"app": "*"},
        "typesVersions": {"*": {"old": ["index.d.ts"]}},
    }
    files = {"index.d.ts": "export declare function take(): void;\n", "index.js": "export function take() {}\n"}
    index.npm("kit", "3.0.0", files | {"package.json": json.dumps(data.draw(any_value_in(manifest)))})
    assert_found_or_refused(app, "main.ts", "kit=3.0.0")


@pytest.mark.parametrize("name", ARCHIVES)
@QUICK
@given(data=st.data())
def test_any_bytes_in_an_archive(app, index, name, data):
    index.projects.clear()
    index.add("shop", name, data.draw(any_bytes_in(ARCHIVES[name])))
    assert_found_or_refused(app, "main.py", "shop=3.0")


@QUICK
@given(data=st.data(), extra=st.lists(st.sampled_from([*TEXTS, "shop/__init__.py", "a.py", "n" * 300]), max_size=3))
def test_any_metadata_and_any_other_file_in_a_wheel(app, index, data, extra):
    index.projects.clear()
    damaged = data.draw(st.sampled_from([METADATA, "shop-3.0.dist-info/RECORD"]))
    files = {"a" + "/".join(extra): "", **WHEEL, damaged: data.draw(any_bytes_in(WHEEL[damaged].encode()))}
    index.add("shop", "shop-3.0-py3-none-any.whl", zipped(files))
    assert_found_or_refused(app, "main.py", "shop=3.0")


def _event(project):
    frames = [
        StackFrame(str(project.root / shop.SITE / "shop/__init__.py"), 2, "Cart.size", "shop", 8, 2, 12),
        StackFrame(str(project.root / "other.py"), 2, "<module>", "__main__", 0, 2, 18),
    ]
    version = f"3.{sys.version_info.minor}"
    return msgspec.to_builtins(WarningEvent("python", version, "size goes in 3.0.", ["DeprecationWarning"], frames, 1))


def _record(project, event):
    shop.write(project).write("other.py", "import shop\nshop.Cart().size()\n")
    shutil.rmtree(project.root / ".lastcall", ignore_errors=True)
    events = project.write(".events/1", json.dumps(event).encode()).parent
    return update_record(project.root, events, ["pytest"], is_complete=True)


def _report(project):
    outcome = project.run("check", "--format", "json", "--no-cache")
    assert outcome.status in (0, 1), outcome.err
    report = json.loads(outcome.out)
    assert shop.RULE in [each["rule"] for each in report["findings"] if each["path"] == "main.py"]
    return report


@given(data=st.data())
def test_any_event_of_a_run(project, data):
    update = _record(project, data.draw(any_value_in(_event(project))))
    assert all(each.path == "other.py" for each in update.seen)
    _report(project)


@given(data=st.data())
def test_any_record(project, data):
    path = Path(_record(project, _event(project)).path)
    whole = path.read_bytes()
    damaged = data.draw(any_bytes_in(whole) | any_value_in(json.loads(whole)).map(json.dumps).map(str.encode))
    path.write_bytes(damaged)
    report = _report(project)
    if damaged == whole:
        assert any(each.get("recorded") for each in report["findings"])
    elif not damaged.rstrip().endswith(b"}"):
        assert "record.json" in report["unchecked"][0]["message"]


PIECES = [
    *("Use ", "use `", "`", " instead", " or ", "new_name", "a.b()", "(", ")", "{@link ", "}", ":func:`~", "'", ". "),
    *("will be removed in ", "since ", "v", "3.0", "99999999999", "2027-02-30", "2027-01-31", "after ", "not ", *TEXTS),
]


@settings(max_examples=settings.default.max_examples * 5)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_nothing_is_read_from_a_sentence_that_it_does_not_hold(text):
    version, last_day = sentences.removal_in(text)
    assert (version or "") in text and (sentences.deprecated_since(text) or "") in text
    assert last_day is None or "2027-01-31" in text
    assert "\n" not in sentences.one_line(sentences.plain(text))
    assert all(word in text for word in advice_in(text, "Use").words - {"Use"})


NAMES = st.sampled_from(["a", "$b", "_c1", "终"])
STEPS = st.one_of(
    st.sampled_from([ELEMENT, INSTANCE, RESULT]),
    NAMES.map(member),
    (NAMES | st.integers(0, 9)).map(parameter),
    st.sampled_from(["stop", "message:sent", "a.b-c"]).map(lambda text: Step("key", text)),
)
STARTS = st.sampled_from([*map(Route, ["", "a.b", "@scope/kit/x", "#utils", "node:fs"]), Route("api", origin="root")])


@given(STARTS, NAMES, st.lists(STEPS, max_size=5))
def test_a_route_is_read_as_it_is_spelled(start, name, steps):
    route = start.member(name).then(*steps)
    assert parse_route(str(route)) == route
