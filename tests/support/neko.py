"""Sample N.E.K.O plugins. The manifest of `Project.as_neko` names `acme.py` as the entry."""

from textwrap import dedent, indent

from support.project import code

ENTRY = "acme.py"
HEAD = "from plugin.sdk.plugin import NekoPluginBase\n\n\nclass Acme(NekoPluginBase):\n    async def run(self, x, y):\n"


def in_plugin(body):
    """`body` in a method of the plugin, whose parameters `x` and `y` could be anything."""
    return HEAD + indent(code(body).rstrip(), " " * 8) + "\n"


def rewritten(project, body):
    """The one grade that the findings in `body` have, and the body after `fix --review`."""
    (grade,) = {finding["fix"] for finding in project.check(ENTRY, in_plugin(body))}
    after = project.fixed(ENTRY, in_plugin(body), "--review")
    compile(after, ENTRY, "exec")
    return grade, dedent(after.partition(HEAD)[2]).rstrip()


def verdicts(findings):
    return [(finding["rule"].removeprefix("neko/"), finding["evidence"], finding["fix"]) for finding in findings]


def rules(findings):
    return [rule for rule, _, _ in verdicts(findings)]
