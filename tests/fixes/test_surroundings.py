"""What stands around a use decides its fix: who receives the call, who watches it, guards and the user's settings."""

import subprocess

import pytest

from fixes.libraries import fix
from lastcall.analysis.fix_all import fix_all, fixes_on_save
from lastcall.workspace.settings import Options
from lastcall.workspace.workspace import Workspace
from support.project import SDK, code

RUNTIME = f'import type {{ PluginRuntime }} from "{SDK}/core";\n'
PUSH = """
    from plugin.sdk.plugin import NekoPluginBase
    class Acme(NekoPluginBase):
        def tell(self):
            self.push_message(source="a", message_type="proactive_notification", content="hi", delivery="passive")
    """


@pytest.fixture
def app(project):
    project.write(
        "pyproject.toml", 'project = { name = "a", requires-python = ">=3.11", dependencies = ["django>=4.2"] }'
    )
    return project


def grades(project, name, text):
    return [each["fix"] for each in project.check(name, text)]


def test_a_method_that_is_called_through_its_class_keeps_its_object(app):
    text = "from django.db import models\nclass Order(models.Model):\n    def save(self):\n        models.Model.save(self{})\n"
    assert app.check("a.py", text.format("")) == []
    assert app.fixed("a.py", text.format(", True")) == text.format(", force_insert=True")


@pytest.mark.parametrize("call", ["super().setDaemon(True)", "threading.Thread.setDaemon(self, True)"])
def test_a_rewrite_is_made_on_the_object_and_not_on_its_class(app, call):
    text = "import threading\nclass W(threading.Thread):\n    def go(self):\n        {}\nw = W(); w.go(); print(w.daemon)\n"
    assert fix(app, {"main.py": text.format(call)}) == {"main.py": text.format("self.daemon = True")}


def test_only_an_override_in_a_related_class_counts(app):
    base = "import unittest\nclass Base(unittest.TestCase):\n    def test(self): self.assertEquals(1, 1)\n"
    app.write("b.py", "import unittest\nclass Other(unittest.TestCase):\n    def assertEquals(self, a, b): ...\n")
    assert grades(app, "a.py", base) == ["safe"]
    app.write("c.py", "from a import Base\nclass Heir(Base):\n    def assertEquals(self, a, b): ...\n")
    assert grades(app, "a.py", base) == [None]
    app.write("c.py", "from a import Base\nclass Heir(Base):\n    def assertEqual(self, a, b): ...\n")
    assert grades(app, "a.py", base) == ["review"]


def test_a_parameter_may_get_another_object_from_another_file(app):
    text = "import threading\ndef start(job): job.setDaemon(True)\nstart(threading.Thread())\n"
    app.write("b.py", "import threading, a\na.start(threading.Thread())\n")
    assert grades(app, "a.py", text) == ["safe"]
    app.write("c.py", "import jobs, a\na.start(jobs.Job())\n")
    assert grades(app, "a.py", text) == ["review"]


def test_an_import_keeps_its_name_where_names_are_computed(acme):
    files = {"tools.py": "from acme import grab\n", "main.py": "import tools\nprint(getattr(tools, 'gr' + 'ab')(1))\n"}
    assert fix(acme, files)["tools.py"] == "from acme import take as grab\n"


def test_a_re_export_is_not_bound_to_what_only_holds_its_replacement(project):
    rule = 'id = "utc"\nsymbol = "clock#utc"\nrename = "clock#Zone.utc"\nfix = "safe"\nmessage = "Use Zone.utc."'
    project.write(".lastcall/clock/pack.toml", f'format = 1\nname = "clock"\nlanguage = "python"\n[[rule]]\n{rule}')
    assert grades(project, "compat.py", "from clock import utc as utc\n") == [None]


def test_a_constant_that_its_own_module_reads_is_no_setting(app):
    assert app.check("a.py", "FILE_CHARSET = 'utf-8'\n")
    assert app.check("a.py", "FILE_CHARSET = 'utf-8'\ndef read(data): return data.decode(FILE_CHARSET)\n") == []


def test_a_method_is_not_made_to_call_itself(app):
    text = "import unittest\nclass T(unittest.TestCase):\n    def assertRegex(self, a, b): self.assertRegexpMatches(a, b)\n"
    assert app.fixed("a.py", text, "--review") == text


def test_a_mock_of_the_object_follows_a_renamed_method(app):
    files = {
        "views.py": "import logging\nlogger = logging.getLogger()\ndef low(): logger.warn('a')\n",
        "main.py": """
            from unittest import mock
            import views
            with mock.patch("views.logger") as mock_log, mock.patch("warnings.warn") as other:
                views.low()
            print(mock_log.warn.call_count)
            """,
    }
    assert fix(app, files)["views.py"] == files["views.py"]
    after = fix(app, files, "--review")
    assert "mock_log.warning.call_count" in after["main.py"]
    assert 'patch("warnings.warn")' in after["main.py"]


def test_a_patch_of_a_function_may_check_its_arguments(app):
    text = "from django.core.mail import send_mail\ndef go(): send_mail('a', 'b', None, [], fail_silently=False)\n"
    assert grades(app, "views.py", text) == ["safe"]
    app.write("test_views.py", "from unittest import mock\n@mock.patch('views.send_mail')\ndef test(sent): ...\n")
    assert grades(app, "views.py", text) == ["review"]


@pytest.mark.parametrize("name", ["base.py", "live.py"])
def test_a_setting_is_not_renamed_apart_from_the_module_that_shares_it(app, name):
    files = {
        "base.py": "DEFAULT_FILE_STORAGE = 'a.B'\n",
        "live.py": "from base import *\nSTATICFILES_STORAGE = 'a.C'\n",
    }
    for each, text in files.items():
        app.write(each, text)
    assert app.fixed(name, files[name], "--review") == files[name]


def test_a_new_import_is_out_of_the_reach_of_a_later_star_import(app):
    text = "from datetime import datetime\nfrom time import *\nprint(datetime.utcnow().tzinfo)\n"
    assert "utcnow" not in fix(app, {"main.py": text}, "--review")["main.py"]


def test_a_second_attempt_after_a_missing_member_or_keyword_is_a_fallback(app):
    text = """
        import ssl
        from django.db import models
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).wrap_socket(sock)
        except AttributeError:
            ssl.wrap_socket(sock)
        try:
            models.CheckConstraint(**options)
        except TypeError:
            models.CheckConstraint(check=test)
        """
    assert [each["severity"] for each in app.check("a.py", text)] == ["hint", "hint"]


def test_a_variable_that_a_fallback_fills_is_no_use_of_the_old_name(app):
    text = """
        import asyncio, inspect
        try:
            tasks = asyncio.all_tasks
            spec = inspect.getfullargspec
        except AttributeError:
            tasks = asyncio.Task.all_tasks
            spec = inspect.getargspec
        tasks(), spec(print)
        plain = inspect.getargspec
        plain(print)
        """
    found = [(each["line"], each["severity"]) for each in app.check("a.py", text)]
    assert found == [(6, "hint"), (7, "hint"), (9, "error"), (10, "error")]


def test_a_test_for_a_method_changes_with_the_call(app):
    text = "import logging\ndef go(log: logging.Logger):\n    if hasattr(log, '{0}'):\n        log.{0}('a')\n"
    assert app.fixed("a.py", text.format("warn")) == text.format("warn")
    assert app.fixed("a.py", text.format("warn"), "--review") == text.format("warning")


@pytest.mark.parametrize(
    "body",
    [
        "if (S.resolveStorePath) return S.resolveStorePath('a');",
        "const has = typeof S.resolveStorePath === 'function';\nif (has) S.resolveStorePath('a');",
        "const has = () => !!S.resolveStorePath;\nif (has()) S.resolveStorePath('a');",
        "if ('resolveStorePath' in S) S.resolveStorePath('a');",
        "if (!S.readSessionUpdatedAt) return;\nawait f(S.readSessionUpdatedAt(a));\nreturn S.readSessionUpdatedAt;",
    ],
)
def test_a_test_and_its_uses_stay_if_one_of_them_cannot_change(openclaw, body):
    text = f"{RUNTIME}export async function go(rt: PluginRuntime) {{\nconst S = rt.channel.session;\n{body}\n}}\n"
    assert openclaw.check("index.ts", text)
    assert openclaw.fixed("index.ts", text, "--review") == text


def test_what_loses_its_last_use_goes_and_its_call_stays(openclaw):
    text = code("""
        import type { Mine } from "./types.js";
        export function path(get) {
          const core = get() as Mine & PluginRuntime;
          const { session } = core.channel;
          return session.resolveStorePath("a") + session.resolveStorePath("b");
        }
        """)
    assert openclaw.fixed("index.ts", RUNTIME + text, "--review") == code(f"""
        import {{ resolveStorePath }} from "{SDK}/session-store-runtime";
        export function path(get) {{
          get();
          return resolveStorePath("a") + resolveStorePath("b");
        }}
        """)


@pytest.mark.node
def test_a_hand_made_runtime_follows_the_renamed_call(openclaw):
    openclaw.write(
        "index.mjs",
        f"""
        /** @param {{import("{SDK}/core").PluginRuntime}} rt */
        export async function last(rt) {{ return rt.channel.session.readSessionUpdatedAt({{}}); }}
        """,
    )
    test = openclaw.write(
        "index.test.mjs",
        """
        import { mock } from "node:test";
        import { last } from "./index.mjs";
        const readSessionUpdatedAt = () => 1, options = { readSessionUpdatedAt: 3 };
        const session = { readSessionUpdatedAt() { return 2; } };
        mock.method(session, "readSessionUpdatedAt");
        console.log(await last({ channel: { session: { readSessionUpdatedAt } } }), await last({ channel: { session } }));
        console.log(session.readSessionUpdatedAt.mock.callCount(), options);
        """,
    )
    before = subprocess.run(["node", test], capture_output=True, text=True, check=True).stdout
    openclaw.run("fix", "--review")
    assert "readSessionUpdatedAtAsync" in openclaw.read("index.mjs")
    assert subprocess.run(["node", test], capture_output=True, text=True, check=True).stdout == before


def test_a_module_mock_of_nodes_own_runner_moves(kit):
    test = 'test("a", async (t) => {{\n  t.mock.module("kit", {{ namedExports: {{ {}: () => 1 }} }});\n  await import("./a.js");\n}});\n'
    files = {"a.js": 'import { grab } from "kit";\ngrab(1);\n', "a.test.js": test.format("grab")}
    assert fix(kit, files) == files
    assert fix(kit, files, "--review")["a.test.js"] == test.format("take")


def test_an_ignored_import_holds_back_its_uses(kit):
    text = 'import { grab } from "kit"; // lastcall: ignore[kit/grab]\ngrab(1);\n'
    assert kit.fixed("a.js", text, "--review") == text


def test_a_rule_that_is_switched_off_holds_back_the_fix_of_its_sibling(neko):
    neko.write("lastcall.toml", 'ignore = ["neko/push-content"]')
    assert neko.fixed("acme.py", PUSH, "--review") == code(PUSH)


@pytest.mark.parametrize(("setting", "is_fixed"), [("true", True), ("false", False)])
def test_a_rule_that_does_not_run_on_save_holds_back_the_fix_of_its_sibling(neko, setting, is_fixed):
    neko.write("lastcall.toml", f'on_save = {{ "neko/push-content" = {setting} }}')
    path = neko.write("acme.py", PUSH)
    assert bool(fix_all(Workspace(Options()).fork(), [path], fixes_on_save).changes) == is_fixed


def test_two_fixes_that_both_change_one_import_go_in_one_after_the_other(acme):
    rule = 'rule = [{ id = "slug", symbol = "legacy#slug", rename = "acme.helpers#slug", fix = "safe", message = "Gone." }]'
    acme.write(".lastcall/acme/more.toml", rule)
    after = fix(acme, {"main.py": "import legacy as lib\nprint(lib.slug('A'))\n"})
    assert "legacy" not in after["main.py"]


def test_a_class_method_keeps_its_first_argument(acme):
    rule = """
        roots.model.origin = "acme#Model"
        rule = [{ id = "load", symbol = "@model.load", template = "$receiver.parse($0, True)", message = "Gone." }]
        """
    acme.write(".lastcall/acme/more.toml", rule)
    text = "import acme\nclass User(acme.Model): ...\ndef read(row): return User.{}\n"
    assert acme.fixed("a.py", text.format("load(row)"), "--review") == text.format("parse(row, True)")
