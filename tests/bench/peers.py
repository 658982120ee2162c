"""The commands under test, and ast-grep rules for the names that Lastcall's rules match."""

import json
import re
import sys
from pathlib import Path

from lastcall.packs.routes import last_name
from lastcall.packs.ruleset import RuleSet
from lastcall.packs.schema import listed
from lastcall.workspace.packs import built_in_packs

BIN = Path(sys.executable).parent
LASTCALL = [BIN / "lastcall", "serve"]
RUFF = [BIN / "ruff", "server"]
BARE = [sys.executable, Path(__file__).with_name("bare_server.py")]

_KINDS = {
    "python": ["identifier", "string_content"],
    "typescript": ["identifier", "property_identifier", "type_identifier", "string_fragment"],
    "javascript": ["identifier", "property_identifier", "string_fragment"],
}


def ast_grep(command, folder):
    """One rule for each of Lastcall's. Names from the generated catalogue are left out, in ast-grep's favour."""
    rules = []
    for code, cases in RuleSet(built_in_packs()).by_code.items():
        names = {re.escape(name) for rule in cases for name in _names(rule)}
        for language in ["python"] if cases[0].pack.language == "python" else ["typescript", "javascript"]:
            rule = {"any": [{"kind": kind} for kind in _KINDS[language]], "regex": f"^({'|'.join(sorted(names))})$"}
            described = {"id": f"{code}-{language}", "language": language, "message": code, "severity": "warning"}
            rules += [described | {"rule": rule}] if names else []
    (folder / "rules").mkdir(exist_ok=True)
    (folder / "rules/all.yml").write_text("\n---\n".join(map(json.dumps, rules)))
    (folder / "sgconfig.yml").write_text("ruleDirs: [rules]\n")
    return [BIN / "ast-grep", command, "--config", folder / "sgconfig.yml"]


def _names(rule):
    if rule.file:
        return []
    keyword = [rule.arg] if isinstance(rule.arg, str) else []
    symbols = listed(rule.symbol) + listed(rule.defines)
    return listed(rule.equals) or keyword or [*map(last_name, symbols), *listed(rule.module)]
