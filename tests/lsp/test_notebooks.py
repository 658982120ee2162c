"""A notebook is checked as one program, and spoken of cell by cell."""

import json

PUBLISH = "textDocument/publishDiagnostics"
PACK = """
format = 1
name = "acme"
language = "python"

[[rule]]
id = "fetch"
symbol = "acme#fetch"
rename = "acme#get"
fix = "safe"
message = "Use get."
"""


def applied(text, edits):
    lines = text.split("\n")
    for edit in reversed(edits):
        start, end = edit["range"]["start"], edit["range"]["end"]
        head, tail = lines[start["line"]][: start["character"]], lines[end["line"]][end["character"] :]
        lines[start["line"] : end["line"] + 1] = [head + edit["newText"] + tail]
    return "\n".join(lines)


def test_cells_from_open_to_close(project, connect):
    project.write(".lastcall/acme/pack.toml", PACK)
    wire, uri = connect(), (project.root / "book.ipynb").as_uri()
    texts = {"cell:a": "%matplotlib inline\nfrom acme import fetch", "cell:b": "x = 1\r\nprint('🦞', fetch(x))"}
    capabilities = {"notebookDocument": {"synchronization": {}}, "general": {"positionEncodings": ["utf-32"]}}
    answer = wire.initialize(capabilities=capabilities, initializationOptions={"trustedPacks": ["acme"]})
    assert answer["result"]["capabilities"]["notebookDocumentSync"]

    def starts(cell):
        params = wire.next(lambda sent: sent.get("method") == PUBLISH and sent["params"]["uri"] == cell)["params"]
        return [tuple(found["range"]["start"].values()) for found in params["diagnostics"]]

    def change(version, **cells):
        params = {"notebookDocument": {"uri": uri, "version": version}, "change": {"cells": cells}}
        wire.notify("notebookDocument/didChange", params)

    cells = [
        {"kind": 2, "document": "cell:a"},
        {"kind": 1, "document": "cell:prose"},
        {"kind": 2, "document": "cell:b"},
    ]
    opened = [{"uri": cell, "languageId": "python", "version": 7, "text": text} for cell, text in texts.items()]
    notebook = {"uri": uri, "notebookType": "jupyter-notebook", "version": 1, "cells": cells}
    wire.notify("notebookDocument/didOpen", {"notebookDocument": notebook, "cellTextDocuments": opened})
    assert (starts("cell:a"), starts("cell:b")) == ([(1, 17)], [(1, 11)])

    position = {"line": 1, "character": 12}
    hover = wire.ask("textDocument/hover", {"textDocument": {"uri": "cell:b"}, "position": position})["result"]
    assert hover["range"]["start"] == {"line": 1, "character": 11}
    params = {"textDocument": {"uri": "cell:b"}, "range": hover["range"], "context": {"diagnostics": []}}
    fix = wire.ask("textDocument/codeAction", params)["result"][0]
    assert fix["diagnostics"][0]["range"] == hover["range"]
    fixed = {cell: applied(texts[cell], edits) for cell, edits in fix["edit"]["changes"].items()}
    assert fixed == {cell: text.replace("fetch", "get") for cell, text in texts.items()}

    params["context"]["only"] = ["source.fixAll"]
    saves = [wire.ask("textDocument/codeAction", params | {"textDocument": {"uri": cell}})["result"] for cell in texts]
    assert [[action["edit"] for action in actions] for actions in saves] == [[fix["edit"]], []]

    top = {"line": 0, "character": 0}
    typed = {
        "document": {"uri": "cell:b", "version": 8},
        "changes": [{"range": {"start": top, "end": top}, "text": "\n"}],
    }
    change(2, textContent=[typed])
    assert (starts("cell:a"), starts("cell:b")) == ([(1, 17)], [(2, 11)])
    change(3, structure={"array": {"start": 0, "deleteCount": 1}, "didClose": [{"uri": "cell:a"}]})
    assert (starts("cell:a"), starts("cell:b")) == ([], [])
    change(4, structure={"array": {"start": 0, "deleteCount": 0, "cells": cells[:1]}, "didOpen": opened[:1]})
    assert (starts("cell:a"), starts("cell:b")) == ([(1, 17)], [(2, 11)])
    wire.notify("notebookDocument/didClose", {"notebookDocument": {"uri": uri}, "cellTextDocuments": []})
    assert (starts("cell:a"), starts("cell:b")) == ([], [])


def test_a_notebook_that_is_not_open_is_marked_and_fixed_in_its_json(project, connect):
    project.write(".lastcall/acme/pack.toml", PACK)
    cell = {"cell_type": "code", "source": ["import acme\n", "acme.fetch(1)"], "metadata": {}, "outputs": []}
    saved = json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4}, indent=1)
    wire, uri = connect(), project.write("book.ipynb", saved).as_uri()
    wire.initialize(rootUri=project.root.as_uri())
    [found] = wire.sent(PUBLISH)["params"]["diagnostics"]
    assert applied(saved, [{"range": found["range"], "newText": "get"}]) == saved.replace("fetch", "get")
    assert applied(saved, wire.ask("lastcall/fixes")["result"]["changes"][uri]) == saved.replace("fetch", "get")
