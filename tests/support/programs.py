"""Generates plugins that use deprecated APIs, and writes each in many styles.

A program is text with marks: `<name>` is a local, `·` a gap that may hold a line break or a comment,
`¶` the end of a statement, `'` a quote, and a tab one level of indentation.
"""

import re
from itertools import count, cycle
from typing import NamedTuple

from hypothesis import strategies as st

SDK = "openclaw/plugin-sdk"


class Grammar(NamedTuple):
    file: str
    # `BODY` stands for statements, and `VALUE` for one of the values.
    frame: str
    blocks: list[str]
    statements: list[str]
    values: list[str]
    comment: str


TYPESCRIPT = Grammar(
    "index.ts",
    f"""\
import type {{·OpenClawPluginApi·}} from '{SDK}/core'¶
import type {{·OpenClawSchemaType·}} from '{SDK}'¶
import {{·buildHelpMessage as <help>,·hasControlCommand,·buildCommandsMessage·}} from '{SDK}/command-auth'¶
import {{·resolveMentionGating·}} from '{SDK}/channel-inbound'¶
import * as <store> from '{SDK}/session-store-runtime'¶
export async function wire(·<host>: OpenClawPluginApi,·<config>: OpenClawSchemaType·) {{
\tconst <sessions> = <host>.runtime.agent.session¶
\tconst {{·channel: <channel>·}} = <host>.runtime¶
\tBODY
}}""",
    [
        "if (·VALUE·) {\n\tBODY\n} else {\n\tBODY\n}",
        "for (const <item> of ·VALUE) {\n\tBODY\n}",
        "try {\n\tBODY\n} catch {\n\tBODY\n}",
        "{\n\tfunction <helper>(·) {\n\t\tBODY\n\t}\n\tuse(<helper>())¶\n}",
        "later(·async () => {\n\tBODY\n}·)¶",
        "items.filter(·() => {\n\tBODY\n}·)¶",
        "{\n\tconst <sessions> = new Map()¶\n\tBODY\n}",
    ],
    [
        "<host>.on(·'deactivate',·stop·)¶",
        "<host>·.on(·'subagent_spawning',·() => {·use('🦞')·}·)¶",
        "<host>.registerMemoryPromptSection(·build·)¶",
        "<host>.registerMemoryRuntime?.(·VALUE·)¶",
        "VALUE¶",
        "total =·VALUE¶",
        "use(·'中文🦞',·VALUE·)¶",
        "return VALUE¶",
    ],
    [
        "<help>(·<config>·)",
        "buildCommandsMessage(·)",
        "<sessions>.getSessionEntry(·target·)",
        "<sessions>·.getSessionEntry(target)·?.sessionId",
        "<store>.readSessionUpdatedAt(·target·) ??·0",
        "<host>.runtime·.tasks·.flow",
        "<channel>.reply.formatInboundEnvelope(·message·)",
        "resolveMentionGating({·requireMention: true,·canDetectMention,·wasMentioned: seen()·})",
        "other.getSessionEntry(target)",
    ],
    "/* {} */",
)

PYTHON = Grammar(
    "__init__.py",
    """\
from plugin._types.result import (·Ok as <ok>,·Err·)¶
from plugin.sdk.plugin import (·NekoPluginBase·)¶
class Acme(·NekoPluginBase·):
\tasync def run(·self,·<text>: str·):
\t\t<context> = self.ctx¶
\t\tBODY""",
    [
        "if (·VALUE·):\n\tBODY\nelse:\n\tBODY",
        "for <item> in (·VALUE·):\n\tBODY",
        "try:\n\tBODY\nexcept ValueError:\n\tBODY",
        "def <helper>(·):\n\tBODY",
        "with lock:\n\tBODY",
    ],
    ["VALUE¶", "total = VALUE¶", "use(·'中文🦞',·VALUE·)¶", "return VALUE¶"],
    [
        "self.push_message(·content=·'done'·)",
        "self.push_message(·source='a',·message_type='text',·content=<text>,·priority=2,·)",
        "<context>.push_message(·content=make(·),·delivery=·'silent'·)",
        "self.push_message(·message_type='proactive_notification',·description='d',·content=f'{<text>}!'·)",
        "self.push_message(·parts=[·]·)",
        "self.bus.messages.get(·max_count=5·).where_eq(·'source',·<text>·)",
        "self.bus.events.get(·).where_in(·'source',·['a',·'b']·).limit(·3·)",
        "<ok>(·<text>·)",
        "Err(·'no'·)",
        "other.push(·content='x'·)",
    ],
    "# {}\n",
)


class Style(NamedTuple):
    newline: str
    indent: str
    quote: str
    semicolon: str
    gaps: list[str]
    local: str


PLAIN = Style("\n", "    ", '"', ";", [" "], "{}")

styles = st.builds(
    Style,
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    indent=st.sampled_from(["  ", "    ", "\t"]),
    quote=st.sampled_from("\"'"),
    semicolon=st.sampled_from([";", ""]),
    gaps=st.lists(st.sampled_from(["", " ", "\n", "comment"]), min_size=1, max_size=7),
    local=st.sampled_from(["{}", "my_{}2", "{}é", "变量{}"]),
)


@st.composite
def programs(draw, grammar):
    def body(place, depth):
        kinds = grammar.statements + (grammar.blocks if depth < 2 else [])
        chosen = draw(st.lists(st.sampled_from(kinds), min_size=1, max_size=3))
        return "\n".join(place[1] + line for kind in chosen for line in filled(kind, depth + 1).split("\n"))

    def filled(text, depth):
        text = re.sub("VALUE", lambda _: draw(st.sampled_from(grammar.values)), text)
        return re.sub(r"(\t*)BODY", lambda place: body(place, depth), text)

    return filled(grammar.frame, 0)


def written(program, grammar, style):
    """Each comment is different, so that none can stand in for a lost one."""
    gaps, numbers = cycle(style.gaps), count()
    comment = "// {}\n" if grammar is TYPESCRIPT and style.quote == "'" else grammar.comment

    def gap(_):
        chosen = next(gaps)
        return f" {comment.format(f'note{next(numbers)}x')}" if chosen == "comment" else chosen

    text = program.replace("\t", style.indent).replace("'", style.quote)
    text = text.replace("¶", style.semicolon if grammar is TYPESCRIPT else "")
    text = re.sub("·", gap, re.sub(r"<(\w+)>", lambda name: style.local.format(name[1]), text))
    return f"{text}\n".replace("\n", style.newline)
