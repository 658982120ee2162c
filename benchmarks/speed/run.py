"""Measures Lastcall beside its peers and prints the ratios. Usage: run.py CORPUS WARNS [MEASURE...]"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from checking import check, scaling, types
from editing import edits, libraries, rules, scan, start
from table import HEADER

if __name__ == "__main__":
    corpus, warns, *chosen = sys.argv[1:]
    measures = {each.__name__: each for each in (edits, rules, libraries, scan, start, check, types, scaling)}
    print(HEADER)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        # A copy, so that no ignore file or settings above the corpus count. Only Lastcall would skip node_modules.
        copy = shutil.copytree(corpus, Path(scratch, "top/corpus"), ignore=shutil.ignore_patterns("node_modules"))
        (copy.parent / ".git").mkdir()
        for name in chosen or measures:
            measures[name](copy, Path(warns).resolve())
