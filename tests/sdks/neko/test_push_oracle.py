"""Holds the rewrite of push_message to the host's own translation.

Each line of push-translations.jsonl is a set of keywords with what `translate_push_message` of N.E.K.O's commit
0f023e9c made of it. `_warned` lists the fields that raised a DeprecationWarning.
"""

import ast
import base64
import json
from pathlib import Path
from types import SimpleNamespace

from support.neko import ENTRY, HEAD, in_plugin

DEFAULTS = {
    **{"source": "", "priority": 0, "coalesce_key": "", "target_lanlan": None},
    **{"visibility": [], "ai_behavior": "respond", "parts": [], "metadata": {}},
}
FIRST_LINE = HEAD.count("\n") + 1


def with_bytes(value):
    return base64.b64decode(value["$bytes"]) if "$bytes" in value else value


LINES = Path(__file__).with_name("push-translations.jsonl").read_text("utf-8").splitlines()
ROWS = [json.loads(line, object_hook=with_bytes) for line in LINES]
VALID = [row for row in ROWS if "error" not in row["result"]]


def plugin_calling(rows):
    calls = (", ".join(f"{name}={value!r}" for name, value in row["kwargs"].items()) for row in rows)
    return in_plugin("\n".join(f"self.push_message({arguments})" for arguments in calls))


def keywords_in(text):
    calls = (ast.unparse(statement) for statement in ast.parse(text).body[-1].body[0].body)
    return [eval(call, {"self": SimpleNamespace(push_message=dict)}) for call in calls]


def payload(keywords):
    """What the host makes of a call with no v1 field."""
    found = DEFAULTS | {name: value for name, value in keywords.items() if value is not None}
    found["visibility"] = list(dict.fromkeys(found["visibility"]))
    found["metadata"] = found["metadata"] if isinstance(found["metadata"], dict) else {}
    found["parts"] = [dict(part) for part in found["parts"]]
    for part in (part for part in found["parts"] if "data" in part):
        if (data := part.pop("data")) is not None:
            part["binary_base64"] = base64.b64encode(data).decode()
    return {"schema": "push_message.v2", **found}


def test_the_rewritten_calls_give_the_hosts_payload(neko):
    after = keywords_in(neko.fixed(ENTRY, plugin_calling(VALID), "--review"))
    for row, keywords in zip(VALID, after, strict=True):
        assert keywords.keys() <= DEFAULTS.keys(), row["kwargs"]
        assert payload(keywords) == {key: value for key, value in row["result"].items() if key[0] != "_"}


def test_exactly_the_fields_that_warn_in_the_host_are_warnings(neko):
    warned = [set() for _ in VALID]
    for finding in neko.check(ENTRY, plugin_calling(VALID)):
        if finding["severity"] != "hint":
            warned[finding["line"] - FIRST_LINE].add(finding["symbol"])
    assert warned == [set(row["result"]["_warned"]) for row in VALID]


def test_a_call_that_the_host_refuses_is_not_made_to_pass_on_save(neko):
    refused = [row for row in ROWS if "error" in row["result"]]
    for row, keywords in zip(refused, keywords_in(neko.fixed(ENTRY, plugin_calling(refused))), strict=True):
        for name in row["kwargs"].keys() & {"visibility", "ai_behavior", "parts", "binary_data"}:
            assert keywords[name] == row["kwargs"][name]
