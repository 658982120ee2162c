"""Damaged packs and settings get a message, whatever the damage."""

import json
import re
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lastcall.packs.schema import Example, Keys, PackFile
from lastcall.workspace.settings import Settings

pytestmark = pytest.mark.stress

HEAD = {"format": 1, "name": "acme", "modules": ["acme"]}
RULE = {"id": "old", "symbol": "acme#old", "message": "Use $new."}
SOURCES = {
    "python": ("main.py", "import acme\nfrom acme import old\nold(1, 'x', key='x')\nacme.old.x = acme.old\n"),
    "typescript": ("main.ts", 'import * as a from "acme";\nimport { old } from "acme";\nold({ key: "x" }, a.old);\n'),
}
WORDS = [
    *("", " ", "x", "key", "acme", "acme#", "#", "acme#old", "acme#old.x", "acme#old()", "acme.b#new", "acme/*#old"),
    *("@", "@api", "@api.x", "$0", "$1($key)", "$receiver", "$", "${", "(", "*", "a\nb", "\0", "🦞", "../x", "[", "!"),
    *("package.json", "name", "a.b", "1.0", "safe", "error", "python", "openclaw", "neko/push-content", "removed"),
]

scalars = st.one_of(
    st.sampled_from(WORDS), st.booleans(), st.sampled_from([-1, 0, 1, 10**18, 1.5, date(1, 1, 1), date(9999, 12, 31)])
)
inner_keys = st.sampled_from([*WORDS, "file", "keys", "origin", "has", "package", "awaited", "synchronous"])
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(inner_keys, inner, max_size=2), max_leaves=3
)


def tables_of(struct, most):
    return st.dictionaries(st.sampled_from(struct.__struct_encode_fields__), scalars | values, max_size=most)


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{toml(key)} = {toml(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(toml, value))}]"
    return str(value) if isinstance(value, date) else json.dumps(value, ensure_ascii=False)


def document(table):
    return "".join(f"{key} = {toml(value)}\n" for key, value in table.items()).encode()


def assert_answers(project, *commands, culprit):
    for command in commands:
        outcome = project.run(*command)
        assert "bug in Lastcall" not in outcome.out + outcome.err
        assert outcome.status in (0, 1) or re.search(rf"{culprit}(:\d+)?: \S", outcome.err), outcome.err


@pytest.mark.parametrize("language", SOURCES)
@given(head=tables_of(PackFile, 1), rule=tables_of(Keys, 3), example=tables_of(Example, 1))
def test_any_keys_in_a_pack(project, language, head, rule, example):
    name, source = SOURCES[language]
    project.write(name, source)
    project.write("package.json", '{"name": "x"}')
    rules = [RULE | rule | {"test": [{"before": source} | example]}]
    project.write(".lastcall/acme/pack.toml", document(HEAD | {"language": language, "rule": rules} | head))
    commands = [["check"], ["fix", "--review", "--diff"], ["rules"], ["pack", "test", ".lastcall/acme"]]
    assert_answers(project, *commands, culprit="pack.toml")


@given(settings=tables_of(Settings, 3))
def test_any_keys_in_the_settings(openclaw, settings):
    openclaw.write("index.ts", 'export default (api) => api.on("deactivate", stop);\n')
    openclaw.write("lastcall.toml", document(settings))
    assert_answers(openclaw, ["check"], ["fix", "--diff"], culprit="lastcall.toml")


@pytest.mark.parametrize("name", ["lastcall.toml", "pyproject.toml", ".lastcall/acme/pack.toml", "package.json"])
@given(data=st.data(), noise=st.binary(max_size=4))
def test_any_bytes_in_a_file_that_steers_the_check(openclaw, name, data, noise):
    whole = {
        "lastcall.toml": b'ignore = ["neko"]\n[severity]\nopenclaw = "error"\n',
        "pyproject.toml": b'[tool.lastcall]\nexclude = ["dist/**"]\nhost.openclaw = "2026.9.6"\n',
        "package.json": b'{"openclaw": {"extensions": ["./index.ts"], "compat": {"pluginApi": ">=2026.9.6"}}}',
    }.get(name) or document(HEAD | {"language": "python", "rule": [RULE]})
    start = data.draw(st.integers(0, len(whole)))
    openclaw.write(name, whole[:start] + noise + whole[start + data.draw(st.sampled_from([0, 1, 99])) :])
    openclaw.write("index.ts", 'export default (api) => api.on("deactivate", stop);\n')
    assert_answers(openclaw, ["check"], culprit=re.escape(name))
    assert "deactivate-hook" in openclaw.run("check").out
