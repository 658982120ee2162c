"""Runs programs of several files. For each: what its main.py left in `result`, or the name of what it raised."""

import importlib
import json
import multiprocessing
import os
import random
import secrets
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from unittest import mock  # noqa: F401 - loaded once, before the forks

from host import set_up_django


def described(value):
    """Plain data as it is. The class of any other object may be what a fix renames."""
    if isinstance(value, (list, tuple)):
        return [type(value).__name__, *map(described, value)]
    if isinstance(value, dict):
        return {str(key): described(each) for key, each in value.items() if key != "_native_id"}
    if value is None or isinstance(value, (float, int, str)):
        return repr(value)
    if isinstance(value, bytes):
        # They may be random.
        return f"{len(value)} bytes"
    return "iterator" if isinstance(value, Iterator) else "object"


def run(files):
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        sys.path.insert(0, folder)
        sys.stdout = sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
        for name, text in files.items():
            Path(name).write_text(text)
        random.seed(0)
        secrets.choice = random.choice
        random.SystemRandom.choice = staticmethod(random.choice)
        try:
            return {"result": described(importlib.import_module("main").result)}
        except BaseException as error:
            return {"raised": type(error).__name__}


warnings.simplefilter("ignore")
sys.dont_write_bytecode = True
if set_up_django():
    import django.test  # noqa: F401
    from django.apps import apps

    # So that a model needs no app of its own.
    apps.get_containing_app_config = lambda _: apps.get_app_config("sites")
results, forking = [], multiprocessing.get_context("fork")
answers = forking.SimpleQueue()
for program in json.load(sys.stdin):
    child = forking.Process(target=lambda files: answers.put(run(files)), args=[program])
    child.start()
    results.append(answers.get())
    child.join()
print(json.dumps(results))
