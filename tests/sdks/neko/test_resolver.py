"""What the resolver makes of Python names: against libcst, and with a pack that has nothing to do with N.E.K.O."""

from pathlib import Path

import libcst
import pytest
from libcst.metadata import ByteSpanPositionProvider, MetadataWrapper, QualifiedNameProvider, QualifiedNameSource

from lastcall.packs.ruleset import index_of
from lastcall.semantic.resolver import Resolver
from lastcall.text import Span
from lastcall.workspace.packs import built_in_packs
from lastcall.workspace.settings import Options
from lastcall.workspace.workspace import Workspace

SCOPING = [
    "import lib\nimport lib.sub.deep as d\nlib.a.b\nd.f()\n",
    "from lib import a, b as c\na\nb\nc.x\n",
    "from lib import a\ndef f(a): a\ndef g(x=a): a\nlambda a: a\nlambda *a, b=a: b\n",
    "from lib import a\ndef f():\n    a = 1\n    a\n",
    "from lib import a\nclass C(a):\n    a = 1\n    def m(self): a\n",
    "from lib import a\n[a for a in a]\n{k: a for k in ()}\n(a for _ in () for a in ())\n",
    "from lib import a\ndef f():\n    for a in (): a\ndef g():\n    with f() as a: a\n",
    "from lib import a\ndef f():\n    try: pass\n    except OSError as a: a\n",
    "from lib import a\ndef f():\n    if (a := 1): a\ndef g():\n    x, (y, *a) = ()\n    a\n",
    "def f():\n    from lib import a\n    def g(): a\ndef h(): a\n",
    "from lib import a\ndef f():\n    a = 1\n    def g():\n        global a\n        a\n",
    "from lib import a\n@a.b\ndef f(x: a.T) -> a: f(a=a)\nf'{a.b!r:{a}}'\n",
    "from lib import a\ndef f():\n    def a(): ...\n    a\ndef g():\n    class a: ...\n    a\n",
]
EXAMPLES = [
    example.before
    for pack in built_in_packs()
    for rule in pack.rules
    for example in rule.examples
    if pack.name == "neko" and example.before and "import" in example.before
]


class Reads(libcst.CSTVisitor):
    """Each name and attribute that is read, with the imports that libcst takes it for."""

    METADATA_DEPENDENCIES = (QualifiedNameProvider, ByteSpanPositionProvider)

    def __init__(self):
        self.found = {}

    def on_visit(self, node):
        if isinstance(node, libcst.Name) or (isinstance(node, libcst.Attribute) and is_dotted(node)):
            span = self.get_metadata(ByteSpanPositionProvider, node)
            names = self.get_metadata(QualifiedNameProvider, node, ())
            imported = {name.name for name in names if name.source is QualifiedNameSource.IMPORT}
            self.found[Span(span.start, span.start + span.length)] = imported
        return not isinstance(node, libcst.Import | libcst.ImportFrom | libcst.Global)


def is_dotted(node):
    return isinstance(node, libcst.Name) or (isinstance(node, libcst.Attribute) and is_dotted(node.value))


@pytest.mark.parametrize("text", [*SCOPING, *dict.fromkeys(EXAMPLES)])
def test_qualified_names_agree_with_libcst(project, text):
    analysis = Workspace(Options()).analyse(Path(project.write("sample.py", text)))
    source, resolver = analysis.document, Resolver(index_of(analysis.rules.by_pack_name["neko"]), analysis.project)
    reads = Reads()
    MetadataWrapper(libcst.parse_module(text)).visit(reads)
    for span, theirs in reads.found.items():
        node = source.node_at(span)
        if node.type == "attribute" or source.reads_variable(node):
            value = resolver.value(source, node)
            # Unlike libcst, the resolver goes on through `self`, assignments and loops.
            is_looped = any(each.ends_in("element") for each in value.proven)
            is_own = value.is_root or is_looped or source.string(node).startswith("self")
            is_further = value.instance or (is_own and not theirs)
            assert is_further or {each.dotted for each in value.proven[:1]} == theirs, (source.string(node), span)


PACK = """
    format = 1
    name = "shop"
    language = "{language}"

    [[rule]]
    id = "old"
    symbol = "{symbol}"
    message = "Gone."
"""
MODEL = "from shop import Model\nclass U(Model): ...\n"


@pytest.fixture
def shop(project):
    project.write(".lastcall/shop/pack.toml", PACK.format(language="python", symbol="shop#Model.copy"))
    return project


@pytest.mark.parametrize(
    ("body", "evidence"),
    [
        ("def f(u: U): u.copy()", ["proven"]),
        ("def f(u: U | None = None):\n if u is None: u = U()\n u.copy()", ["proven"]),
        ("def f(g):\n u: U\n u = g()\n u.copy()", ["proven"]),
        ("def f(u: U):\n u = {}\n u.copy()", []),
        ("def f(u: U):\n u = u.dump()\n u.copy()", []),
        ("def f(u: U):\n for u in [{}]: u.copy()", []),
        ("def f(u: U, g):\n u = g()\n u.copy()", ["likely"]),
        ("def f(u: U | dict): u.copy()", ["likely"]),
    ],
)
def test_an_annotation_does_not_outlive_its_value(shop, body, evidence):
    assert [finding["evidence"] for finding in shop.check("use.py", f"{MODEL}{body}\n")] == evidence


@pytest.mark.parametrize("use", ["from app import models\nmodels.U()", "import app.models\napp.models.U()"])
@pytest.mark.parametrize("package", ["", "from .models import *\n"])
@pytest.mark.parametrize("folder", ["app", "src/app"])
def test_a_module_of_a_package(shop, use, package, folder):
    shop.write(f"{folder}/__init__.py", package)
    shop.write(f"{folder}/models.py", MODEL)
    assert [finding["evidence"] for finding in shop.check("tests/use.py", f"{use}.copy()\n")] == ["proven"]


def test_a_default_import_stands_for_its_module(project):
    project.write(".lastcall/shop/pack.toml", PACK.format(language="typescript", symbol="fs#rmdirSync"))
    found = project.check("use.ts", 'import fs from "fs";\nfs.rmdirSync("a");\n')
    assert [(finding["line"], finding["evidence"]) for finding in found] == [(2, "proven")]
