"""openclaw.plugin.json, read as JSON5 and edited by span."""

import json

import pytest

from support.project import code, in_register

MANIFEST = "openclaw.plugin.json"
OLD = {"providerAuthEnvVars": {"acme": ["A", "B"]}}


def fixed(project, data, **layout):
    return json.loads(project.fixed(MANIFEST, json.dumps(data, **layout), "--review"))


@pytest.mark.parametrize("indent", [None, 2, "\t"])
@pytest.mark.parametrize(
    ("around", "setup"),
    [
        ({}, {"providers": [{"id": "acme", "envVars": ["A", "B"]}]}),
        ({"providers": ["lite", "acme"]}, {"providers": [{"id": "lite"}, {"id": "acme", "envVars": ["A", "B"]}]}),
        (
            {"providers": ["lite"], "setup": {"requiresRuntime": False}},
            {"requiresRuntime": False, "providers": [{"id": "lite"}, {"id": "acme", "envVars": ["A", "B"]}]},
        ),
        ({"setup": {"providers": []}}, {"providers": [{"id": "acme", "envVars": ["A", "B"]}]}),
        (
            {"providers": ["lite"], "setup": {"providers": [{"id": "other"}]}},
            {"providers": [{"id": "other"}, {"id": "acme", "envVars": ["A", "B"]}]},
        ),
        (
            {"setup": {"providers": [{"id": "acme", "authMethods": ["key"]}]}},
            {"providers": [{"id": "acme", "authMethods": ["key"], "envVars": ["A", "B"]}]},
        ),
        (
            {"setup": {"providers": [{"id": "acme", "envVars": ["B", "C"]}]}},
            {"providers": [{"id": "acme", "envVars": ["B", "C", "A"]}]},
        ),
        (
            {"setup": {"providers": [{"id": "acme", "envVars": ["A", "B"]}]}},
            {"providers": [{"id": "acme", "envVars": ["A", "B"]}]},
        ),
    ],
)
def test_env_vars_merge_by_id(openclaw, around, setup, indent):
    for data in ({"id": "acme", **OLD, **around}, {"id": "acme", **around, **OLD}):
        assert fixed(openclaw, data, indent=indent) == {"id": "acme", **around, "setup": setup}


def test_json5_keeps_its_style_and_comments(openclaw):
    before = """
        {
          id: 'acme', // 插件 🦞
          providerAuthEnvVars: {
            acme: ['A',], // from the console
          },
        }
    """
    after = """
        {
          id: 'acme', // 插件 🦞
          // from the console
          setup: {
            providers: [
              {
                id: 'acme',
                envVars: ['A']
              }
            ]
          },
        }
    """
    for newline in ("\n", "\r\n"):
        content = b"\xef\xbb\xbf" + code(before).replace("\n", newline).encode()
        assert openclaw.fixed(MANIFEST, content, "--review") == "\ufeff" + code(after).replace("\n", newline)


def test_comments_outlive_the_dropped_key(openclaw):
    before = "{\n  providerAuthEnvVars: {\n    // rotate yearly\n    acme: ['A'],\n  },\n  setup: {providers: [{id: 'acme'}]},\n}\n"
    after = "{\n  // rotate yearly\n  setup: {providers: [{id: 'acme', envVars: ['A']}]},\n}\n"
    assert openclaw.fixed(MANIFEST, before, "--review") == after


def test_the_old_key_stays_for_a_host_that_reads_nothing_else(project):
    package = project.as_openclaw("2026.3.22").read("package.json")
    assert fixed(project, OLD) == {**OLD, "setup": {"providers": [{"id": "acme", "envVars": ["A", "B"]}]}}
    assert project.read("package.json") == package
    assert [(found["severity"], found["fix"]) for found in project.findings()] == [("hint", None)]


@pytest.mark.parametrize(
    "data", [{"providerAuthEnvVars": {"acme": "A"}}, {"providerAuthEnvVars": []}, {**OLD, "setup": 1}]
)
def test_an_odd_shape_is_reported_and_left(openclaw, data):
    assert fixed(openclaw, data) == data
    assert [found["fix"] for found in openclaw.findings()] == [None]


def test_a_half_typed_manifest_is_reported_and_left(openclaw):
    text = '{"id": "acme", "providerAuthEnvVars": {"acme": ["A"]}, "name": '
    openclaw.write(MANIFEST, text)
    openclaw.run("fix", "--review")
    assert openclaw.read(MANIFEST) == text
    outcome = openclaw.run("check")
    assert "providerAuthEnvVars" in outcome.out
    assert "Not valid JSON" in outcome.err


def test_the_key_means_nothing_in_other_files(openclaw):
    openclaw.write("config.json", json.dumps(OLD))
    assert openclaw.findings() == []


@pytest.mark.parametrize("hook", ["resolveExternalAuthProfiles", "resolveExternalOAuthProfiles"])
def test_external_auth_is_declared_in_the_same_fix(openclaw, hook):
    openclaw.write(MANIFEST, '{"id": "acme", "contracts": {"tools": ["t"]}}')
    body = 'const ID = "acme-cloud";\napi.registerProvider({ id: ID, %s() {} });'
    assert openclaw.fixed("index.ts", in_register(body % hook), "--review") == in_register(
        body % "resolveExternalAuthProfiles"
    )
    assert json.loads(openclaw.read(MANIFEST))["contracts"] == {"tools": ["t"], "externalAuthProviders": ["acme-cloud"]}
    assert openclaw.findings() == []


def test_external_auth_needs_a_literal_id(openclaw):
    [found] = openclaw.check("index.ts", in_register("api.registerProvider({ id: f(), resolveExternalAuthProfiles });"))
    assert (found["rule"], found["fix"]) == ("openclaw/external-auth-undeclared", None)
