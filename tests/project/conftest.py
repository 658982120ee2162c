import pytest

PACK = """
format = 1
name = "acme"
language = "{language}"
{header}

[[rule]]
id = "old"
symbol = "acme#old"
rename = "new"
fix = "safe"
message = "Use new."
{keys}
"""
CODE = {
    "python": ("main.py", "import acme\nacme.old()\n"),
    "typescript": ("main.ts", 'import * as acme from "acme";\nacme.old();\n'),
}
SITE = ".venv/lib/python3.12/site-packages"


class Acme:
    """A project that calls the one deprecated function of the library acme."""

    def __init__(self, project):
        self.project = project

    def with_rule(self, keys, files=None, language="python", header=""):
        self.language = language
        self.project.write(".lastcall/acme/pack.toml", PACK.format(language=language, header=header, keys=keys))
        for name, content in [CODE[language], *(files or {}).items()]:
            self.project.write(name, content.encode() if isinstance(content, str) else content)
        return self

    def installed(self, version):
        if self.language == "python":
            self.project.write(f"{SITE}/acme-{version}.dist-info/RECORD", "")
        else:
            self.project.write("node_modules/acme/package.json", f'{{"version": "{version}"}}')
        return self

    def finding(self, *arguments):
        [found] = self.project.findings("--select", "acme", *arguments)
        return found

    def fix(self, *arguments):
        outcome = self.project.run("fix", "--select", "acme", *arguments)
        assert outcome.status in (0, 1), outcome.err
        return outcome.out

    @property
    def is_fixed(self):
        return "acme.new()" in self.project.read(CODE[self.language][0])


@pytest.fixture
def acme(project):
    return Acme(project)
