"""Code that would overflow a parser's stack. Each case has a process of its own, so that a crash is a failure."""

import subprocess
import sys

import pytest

from lastcall.semantic.traces import MAX_STEPS, MIN_STEPS, Traces
from lastcall.semantic.values import both
from support.neko import ENTRY, in_plugin

pytestmark = pytest.mark.stress

LINKS = 5000
VALUES = {
    "attributes": "x" + ".a" * LINKS,
    "calls": "x" + ".a()" * LINKS,
    "sum": '"a"' + ' + "a"' * LINKS,
    "brackets": "[" * LINKS + "]" * LINKS,
    "parentheses": "(" * LINKS + "x" + ")" * LINKS,
    "signs": "-" * LINKS + "1",
    "pieces": '"a" ' * LINKS,
    "comparisons": "x" + " < x" * LINKS,
    "clauses": "[x " + "for x in x " * LINKS + "]",
}


def fix_in_a_process(project, text):
    project.write(ENTRY, text)
    command = [sys.executable, "-P", "-m", "lastcall", "fix", "--review"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1, 2), done.stderr
    assert all("limit" in line for line in done.stderr.splitlines() if line.startswith("lastcall:")), done.stderr
    assert "Traceback" not in done.stderr
    return project.read(ENTRY)


@pytest.mark.parametrize("shape", VALUES)
def test_a_huge_argument_costs_only_its_own_fix(neko, shape):
    after = fix_in_a_process(
        neko, in_plugin(f'self.push_message(content={VALUES[shape]})\nself.push_message(content="hi")')
    )
    assert VALUES[shape] in after
    assert after.endswith('self.push_message(parts=[{"type": "text", "text": "hi"}])\n')


@pytest.mark.parametrize(
    "text",
    [
        in_plugin("self.bus.events.get()" + ".limit(1)" * LINKS + '.where_eq("type", "A").watch()'),
        in_plugin("self.bus.events.get()" + ".limit(1)" * 400 + '.where_eq("type", "A").watch()'),
        in_plugin("self" + ".ctx" * 900 + '.push_message(content="hi")'),
        in_plugin(
            "a0 = self\n" + "".join(f"a{n + 1} = a{n}\n" for n in range(600)) + 'a600.push_message(content="hi")'
        ),
        in_plugin("send = self.push_message" + " or x" * 980 + '\nsend(content="hi")'),
        "def f(p: '" + "a." * LINKS + "a'): p.push_message(content='hi')\n",
        "class C0: ...\n"
        + "".join(f"class C{n + 1}(C{n}.b): ...\n" for n in range(200))
        + "C200().push_message(content=1)\n",
        "from plugin._types.result" + ".a" * LINKS + " import Ok\nfrom plugin._types.result import Ok\n",
    ],
    ids=["steps", "fewer-steps", "members", "aliases", "alternatives", "annotation", "bases", "module"],
)
def test_a_long_way_to_the_receiver(neko, text):
    assert len(fix_in_a_process(neko, text)) > len(text) - 50


def test_a_deep_call_within_the_limit_is_rewritten(neko):
    value = "[" * 50 + "]" * 50
    assert f"str({value})" in fix_in_a_process(neko, in_plugin(f"self.push_message(content={value})"))


def test_traces_that_are_cut_off_get_ever_fewer_steps():
    traces, steps = Traces(), []

    def endless():
        steps[-1] += 1
        return both([traces.once(object(), endless) for _ in range(2)])

    for _ in range(8):
        steps.append(0)
        assert traces.once("the same", endless).likely
    assert steps == sorted(steps, reverse=True)
    assert steps[-1] <= MIN_STEPS + 1 < MAX_STEPS // 2 <= steps[0]
