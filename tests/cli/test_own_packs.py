"""Packs that a project or one of its dependencies brings."""

import json

import pytest

from support.acme import BEFORE, PACK, PACK_FILE
from support.project import in_register


def rules(project):
    return [found["rule"] for found in project.findings()]


def test_an_own_pack_checks_fixes_and_explains(project):
    project.write(PACK_FILE, PACK)
    first, second = project.check("app/main.py", BEFORE)
    assert (first["line"], second["line"], first["fix"]) == (1, 2, "safe")
    assert first["message"] == "Supported until 2027-03-31 (96 days left): Use get_user."
    assert project.fixed("app/main.py", BEFORE) == "from acme.users import get_user\nget_user(1)\n"
    assert "acme/fetch-user" in project.run("rules").out
    assert "Use get_user." in project.run("explain", "acme/fetch-user").out


def test_only_a_direct_npm_dependency_ships_a_pack(project):
    pack = PACK.replace('= "python"', '= "typescript"').replace("acme.client", "@acme/sdk")
    project.write("node_modules/@acme/sdk/lastcall/pack.toml", pack)
    project.write("index.ts", 'import { fetch_user } from "@acme/sdk";')
    project.write("package.json", "{}")
    assert rules(project) == []
    project.write("package.json", json.dumps({"dependencies": {"@acme/sdk": "1"}}))
    assert rules(project) == ["acme/fetch-user"]


@pytest.mark.parametrize(
    ("name", "text"),
    [("pyproject.toml", '[project]\ndependencies = ["Acme.SDK>=2"]'), ("requirements.txt", "acme-sdk==2")],
)
def test_only_a_direct_python_dependency_ships_a_pack(project, name, text):
    site = ".venv/lib/python3.12/site-packages"
    project.write(".venv/pyvenv.cfg", "")
    project.write(f"{site}/acme/lastcall/pack.toml", PACK)
    project.write(f"{site}/acme/__init__.py", "open('imported', 'w').close()")
    project.write(f"{site}/acme/client.py", "def fetch_user(number): ...")
    project.write(f"{site}/acme_sdk-2.0.dist-info/RECORD", "acme/__init__.py,,\r\nacme/lastcall/pack.toml,,\r\n")
    project.write("main.py", BEFORE)
    assert rules(project) == []
    project.write(name, text)
    assert rules(project) == ["acme/fetch-user"] * 2
    assert not (project.root / "imported").exists()


def test_a_broken_rule_is_named_and_the_others_carry_on(openclaw):
    openclaw.write(PACK_FILE, f'{PACK}\n[[rule]]\nid = "other"\nsymbol = "acme#old"\nmesage = "x"\n')
    openclaw.write("main.py", BEFORE)
    openclaw.write("index.ts", in_register('api.on("deactivate", stop);'))
    outcome = openclaw.run("check", "--format", "json")
    assert {found["rule"] for found in json.loads(outcome.out)["findings"]} == {
        "acme/fetch-user",
        "openclaw/deactivate-hook",
    }
    [message] = outcome.err.splitlines()
    assert outcome.status == 2
    assert message.startswith(f"lastcall: {PACK_FILE}:23: ")
    assert 'Did you mean "message"?' in message


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('name = "acme"', 'name = "openclaw"', "cannot be replaced"),
        ("format = 1", "format = 2", "format"),
        ('rename = "acme.users#get_user"', 'transform = "os.system"', "No transform is named"),
        ('symbol = "acme.client#fetch_user"', 'file = "../../secrets.json"\nkey = "a"', "without a folder"),
        ("2027-03-31", '"next spring"', "removed_after"),
    ],
)
def test_what_a_pack_may_not_do(project, old, new, cause):
    project.write(PACK_FILE, PACK.replace(old, new))
    outcome = project.run("check")
    assert outcome.status == 2
    assert cause in outcome.err


def test_a_pack_cannot_link_outside_the_project(project, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "rules.toml"
    outside.write_text("secret = 1")
    project.write(PACK_FILE, PACK).with_name("more.toml").symlink_to(outside)
    error = project.run("check").err
    assert "outside the project" in error
    assert "secret" not in error


@pytest.mark.parametrize(
    ("old", "new", "status", "counts"),
    [
        ("", "", 0, "2 passed, 0 missed, 0 noisy, 0 wrong"),
        ("acme.client#fetch_user", "acme.client#fetch", 1, "1 passed, 1 missed, 0 noisy, 0 wrong"),
        ("def fetch_user(n): ...", "from acme.client import fetch_user", 1, "1 passed, 0 missed, 1 noisy, 0 wrong"),
        ("acme.users#get_user", "acme.users#load_user", 1, "1 passed, 0 missed, 0 noisy, 1 wrong"),
    ],
)
def test_pack_test_tells_failures_apart(project, old, new, status, counts):
    project.write(PACK_FILE, PACK.replace(old, new))
    outcome = project.run("pack", "test", ".lastcall/acme")
    assert (outcome.status, outcome.out.splitlines()[-1]) == (status, f"2 examples: {counts}.")
