"""What the published releases export, according to the TypeScript compiler and not to Lastcall's own reader."""

import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from hashlib import sha256
from pathlib import Path

from lastcall.workspace.packs import built_in_packs
from support import node

[PACK] = [pack for pack in built_in_packs() if pack.name == "openclaw"]
VERSIONS = PACK.catalogue.data.releases
# Options that leave out the rules whose replacement no release has yet.
PUBLISHED_FIXES_ONLY = [f"--ignore={rule.code}" for rule in PACK.rules if rule.needs and rule.needs not in VERSIONS]

_READER = Path(__file__).with_name("exports.cjs")
_CACHE = node.RELEASES.with_name("exports") / sha256(_READER.read_bytes()).hexdigest()[:12]


@cache
def surfaces():
    """For each release in order: {subpath: {name: whether it is a value}}."""
    node.tool("tsc")
    _CACHE.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(2) as pool:
        return dict(zip(VERSIONS, pool.map(_surface, VERSIONS), strict=True))


def _surface(version):
    path = _CACHE / f"{version}.json"
    if not path.exists():
        path.write_bytes(subprocess.check_output([shutil.which("node"), _READER, node.release(version)]))
    return json.loads(path.read_bytes())


def exports(version, module, name=None):
    """Whether a release has the module, or the name in it."""
    surface = surfaces()[version]
    return module in surface and (name is None or name in surface[module])


def first_without(module, name=None):
    """The release after the last one that has it. None if the newest has it, or none ever did."""
    having = [index for index, version in enumerate(VERSIONS[:-1]) if exports(version, module, name)]
    return VERSIONS[having[-1] + 1] if having and not exports(VERSIONS[-1], module, name) else None
