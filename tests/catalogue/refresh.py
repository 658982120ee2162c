"""Drafts rules/openclaw/catalogue.json again, from every stable release on npm: `make catalogue`."""

import json
import re
import sys

from packaging.version import Version

from lastcall.cli.main import main
from support import node
from support.project import REPOSITORY

# The last release before the SDK was split into focused subpaths. Many published plugins were written for it.
OLDEST = Version("2026.3.13")


def stable_releases():
    published = json.loads(node.npm("view", "openclaw", "versions", "--json", cwd=REPOSITORY))
    return [version for version in published if re.fullmatch(r"[\d.]+(-\d+)?", version) and Version(version) >= OLDEST]


if __name__ == "__main__":
    folders = [str(node.release(version)) for version in stable_releases()]
    sys.exit(main(["pack", "draft", *folders, "--out", str(REPOSITORY / "rules" / "openclaw")]))
