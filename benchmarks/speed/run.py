"""Measures Lastcall beside its peers and prints the ratios. Usage: run.py CORPUS WARNS UPGRADES [MEASURE...]"""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from checking import check, scaling, target, types
from editing import edits, libraries, rules, scan, start
from table import HEADER


class DataSets(NamedTuple):
    corpus: Path
    warns: Path
    upgrades: Path


if __name__ == "__main__":
    corpus, warns, upgrades, *chosen = sys.argv[1:]
    measures = {each.__name__: each for each in (edits, rules, libraries, scan, start, check, types, target, scaling)}
    print(HEADER)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        # A copy, so that no ignore file or settings above the corpus count. Only Lastcall would skip node_modules.
        copy = shutil.copytree(corpus, Path(scratch, "top/corpus"), ignore=shutil.ignore_patterns("node_modules"))
        (copy.parent / ".git").mkdir()
        for name in chosen or measures:
            measures[name](DataSets(copy, Path(warns).resolve(), Path(upgrades).resolve()))
