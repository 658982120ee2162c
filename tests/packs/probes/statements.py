"""Runs programs one statement at a time. For each statement: its lines, its deprecation warnings and its error."""

import ast
import json
import multiprocessing
import os
import sys
import tempfile
import warnings

from host import set_up_django


def outcome(statement, scope):
    error = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            exec(compile(ast.Module([statement], []), "example.py", "exec"), scope)
        except Exception as raised:
            error = repr(raised)
    kinds = (DeprecationWarning, PendingDeprecationWarning)
    warned = [str(each.message) for each in caught if issubclass(each.category, kinds)]
    # A function's body has not run.
    last = statement.body[0].lineno - 1 if isinstance(statement, ast.FunctionDef) else statement.end_lineno
    return {"first": statement.lineno, "last": last, "warnings": warned, "error": error}


def run(program):
    scope = {"__name__": "example"}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        return [outcome(statement, scope) for statement in ast.parse(program).body]


set_up_django()
# A process for each program, since a module warns only when it is first imported.
with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
    print(json.dumps({program: pool.apply(run, [program]) for program in json.load(sys.stdin)}))
