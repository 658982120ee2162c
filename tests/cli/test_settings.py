"""Project settings and ignore comments."""

import pytest

from lastcall.analysis.policy import Choices, Policy
from lastcall.packs.ruleset import RuleSet
from lastcall.workspace.packs import built_in_packs
from support.project import in_register

HOOK = 'api.on("deactivate", stop);'
BOTH = in_register(f"{HOOK}\nasync function f() {{ return S.getSessionEntry(t); }}")
IGNORE = "lastcall: ignore[openclaw/deactivate-hook]"


def rules(project, *arguments):
    return [found["rule"].partition("/")[2] for found in project.findings(*arguments)]


@pytest.mark.parametrize(("name", "head"), [("lastcall.toml", "\ufeff"), ("pyproject.toml", "[tool.lastcall]\r\n")])
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('select = ["openclaw/deactivate-hook"]', [("error", "safe")]),
        ('ignore = ["openclaw/deactivate-hook"]', [("warning", "safe")]),
        ('ignore = ["openclaw"]\nselect = ["openclaw/deactivate-hook"]', [("error", "safe")]),
        ('exclude = ["src/"]', []),
        ('exclude = ["./src/"]', []),
        ('exclude = ["*.ts", "!./src/index.ts"]', [("error", "safe"), ("warning", "safe")]),
        ('select = ["openclaw/sync-*"]', [("warning", "safe")]),
        ('select = ["openclaw/*"]\nignore = ["openclaw/sync-*"]', [("error", "safe")]),
        ('severity = { openclaw = "off", "openclaw/sync-*" = "info" }', [("info", "safe")]),
        ('severity = { openclaw = "info", "openclaw/deactivate-hook" = "hint" }', [("hint", "safe"), ("info", "safe")]),
        ('host = { openclaw = "2026.9.6" }', [("error", "safe"), ("warning", "review")]),
    ],
)
def test_settings(openclaw, name, head, line, expected):
    openclaw.write(name, head + line)
    openclaw.write("src/index.ts", BOTH)
    assert [(found["severity"], found["fix"]) for found in openclaw.findings()] == expected


def test_the_nearest_settings_apply_and_flags_overrule_them(openclaw):
    openclaw.write("lastcall.toml", 'ignore = ["openclaw"]')
    openclaw.write("inner/lastcall.toml", 'ignore = ["openclaw/sync-get-session-entry"]')
    for name in ("index.ts", "inner/index.ts"):
        openclaw.write(name, BOTH)
    assert rules(openclaw) == ["deactivate-hook"]
    assert rules(openclaw, "--select", "openclaw/sync-get-session-entry") == ["sync-get-session-entry"] * 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('ignor = ["openclaw"]', 'Did you mean "ignore"?'),
        ('ignore = ["openclaw/deactivate-hok"]', 'Did you mean "openclaw/deactivate-hook"?'),
        ('severity = { openclaw = "warn" }', "warning"),
        ('on_save = { openclaw = "no" }', "on_save"),
        ('host = { openclaw = "latest" }', "not a version"),
        ("select = [", "TOML"),
        ('select = ["openclaw/snyc-*"]', 'No rule matches "openclaw/snyc-*"'),
        ('exclude = ["../src"]', "leads out of"),
        ("exclude = ['src\\gen']", "needs / between"),
    ],
)
def test_a_mistake_names_its_line_and_stops_fixes(openclaw, line, cause):
    openclaw.write("lastcall.toml", f"# ours\n{line}")
    openclaw.write("index.ts", BOTH)
    for command in ("check", "fix"):
        outcome = openclaw.run(command)
        assert (outcome.status, openclaw.read("index.ts")) == (2, BOTH)
        assert "lastcall: lastcall.toml:2: " in outcome.err
        assert cause in outcome.err


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_a_pyproject_that_is_not_utf8_is_named_if_it_has_settings(openclaw, encoding):
    openclaw.write("pyproject.toml", "# é\n[tool.other]\n".encode(encoding))
    assert openclaw.run("check").status == 0
    openclaw.write("pyproject.toml", "# é\n[tool.lastcall]\n".encode(encoding))
    outcome = openclaw.run("check")
    assert outcome.status == 2
    assert "pyproject.toml: The file is not valid UTF-8" in outcome.err


def test_the_users_choice_for_a_pack_wins_over_the_projects_for_a_rule():
    rule = RuleSet(built_in_packs()).by_code["openclaw/deactivate-hook"][0]
    project = Choices(select=[rule.code], severity={rule.code: "error"}, on_save={rule.code: True})
    assert Policy(Choices(severity={"openclaw": "hint"}), project).severity_of(rule) == "hint"
    assert not Policy(Choices(on_save={"openclaw": False}), project).runs_on_save(rule)
    assert not Policy(Choices(ignore=["openclaw"]), project).is_selected(rule)
    assert not Policy(Choices(severity={"openclaw": "off"}), project).is_selected(rule)
    assert Policy(Choices(), project).runs_on_save(rule)
    assert not Policy(Choices(), project, has_bad_setting=True).runs_on_save(rule)


@pytest.mark.parametrize(
    ("line", "is_reported"),
    [
        ("", False),
        ('select = ["acme", "*"]', False),
        ('select = ["acme/so*"]', True),
        ('severity = { "acme/soft" = "info" }', True),
    ],
)
def test_an_opt_in_rule_needs_a_name_closer_than_its_pack(project, line, is_reported):
    pack = 'format = 1\nname = "acme"\nlanguage = "python"\n[[rule]]\nid = "soft"\nsymbol = "acme#old"\n'
    project.write(".lastcall/acme/pack.toml", f'{pack}message = "No."\nopt_in = true\n')
    project.write("lastcall.toml", line)
    assert bool(project.check("a.py", "from acme import old\n")) == is_reported


def test_selecting_a_pack_does_not_bring_back_an_ignored_rule(openclaw):
    openclaw.write("lastcall.toml", 'ignore = ["openclaw/deactivate-hook"]')
    openclaw.write("index.ts", BOTH)
    assert rules(openclaw, "--select", "openclaw") == ["sync-get-session-entry"]


@pytest.mark.parametrize(
    "body",
    [
        f"{HOOK} // {IGNORE}",
        f"// {IGNORE} until=2026-12-25, as agreed\n\n// more\n{HOOK}".replace(",", ""),
        f"/* {IGNORE} */\n{HOOK}",
        f"// lastcall: ignore[openclaw]\n{HOOK}",
    ],
)
def test_an_ignored_finding_is_neither_reported_nor_fixed(openclaw, body):
    assert openclaw.fixed("index.ts", in_register(body), "--review") == in_register(body)
    assert rules(openclaw) == []


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"{HOOK} // {IGNORE} until=2026-12-24", ["deactivate-hook"]),
        (f"{HOOK} // {IGNORE} until=soon", ["deactivate-hook", "unused-ignore"]),
        (f"{HOOK} // lastcall: ignore[openclaw/deactivate]", ["deactivate-hook", "unused-ignore"]),
        (f"f(); // {IGNORE}\n{HOOK}", ["unused-ignore", "deactivate-hook"]),
        (f'log("{IGNORE}"); {HOOK}', ["deactivate-hook"]),
    ],
)
def test_an_ignore_that_hides_nothing(openclaw, body, expected):
    openclaw.write("index.ts", in_register(body))
    assert rules(openclaw) == expected


def test_an_ignore_is_not_unused_just_because_its_rule_is_not_selected(openclaw):
    openclaw.write("index.ts", in_register(f"{HOOK} // {IGNORE}"))
    assert rules(openclaw, "--ignore", "openclaw") == []


def test_ignores_work_in_python_and_manifests(neko):
    neko.write("main.py", "from plugin._types.result import Ok  # lastcall: ignore[neko/result-import]\n")
    neko.write(
        "plugin.toml", '[plugin]\nid = "a"\nentry = "a:A"\n# lastcall: ignore[neko/script-type]\ntype = "script"\n'
    )
    neko.write(
        "openclaw.plugin.json", "{\n// lastcall: ignore[openclaw/provider-auth-env-vars]\nproviderAuthEnvVars: {}}"
    )
    assert rules(neko) == []
