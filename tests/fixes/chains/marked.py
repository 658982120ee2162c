"""Sample plugins in which «marks» enclose what the fix adds, so that one text is both the input and the result."""

import re

from support.project import SDK, code

STORE = f"{SDK}/session-store-runtime"
IMPORT = f'import {{ getSessionEntry«Async» }} from "{STORE}";\n'
API = f'import type {{ OpenClawPluginApi }} from "{SDK}/core";\n'
INDEX = """
    import { run } from "./main.js";
    export default function register(api: OpenClawPluginApi) {
      api.on("message_received", async () => await run());
    }
    """


def before(text):
    return re.sub("«[^»]*»", "", text)


def after(text):
    return re.sub("[«»]", "", text)


def source(text):
    """`GET` is the deprecated call. The imports that the text needs are added."""
    text = code(text).rstrip() + "\n"
    head = IMPORT * ("GET" in text and STORE not in text) + API * ("OpenClawPluginApi" in text)
    return head + text.replace("GET", "getSessionEntry«Async»")


def plugin(files):
    """One text stands for main.ts. Without an entry of its own, the plugin awaits `run` from there in a hook."""
    files = {"main.ts": files} if isinstance(files, str) else files
    return {name: source(text) for name, text in ({"index.ts": INDEX} | files).items()}


def write(project, files):
    for name, text in files.items():
        project.write(name, before(text).encode())


def read(project, files):
    return {name: project.read(name) for name in files}
