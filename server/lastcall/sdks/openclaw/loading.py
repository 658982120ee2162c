"""What the host's loader asks of a plugin's entry, manifest and registrations."""

from collections.abc import Iterator

from tree_sitter import Node

from lastcall.deprecations.context import Context, Match
from lastcall.deprecations.drafts import Draft
from lastcall.model import Withheld
from lastcall.packs.symbols import root_route
from lastcall.sdks.openclaw.calls import surely_lacks
from lastcall.sdks.openclaw.manifest import plugin_manifest
from lastcall.semantic.values import Definition
from lastcall.syntax.document import field, parts, replacement
from lastcall.syntax.source import Source
from lastcall.text import Edit

# Registrations that only a plugin which is loaded at start-up can make.
_NEED_STARTUP = ("on", "registerHook", "registerService", "registerHttpRoute", "registerGatewayMethod")
# Manifest keys from which the host learns when to load the plugin.
_TRIGGERS = ("activation", "channels", "cliBackends", "contracts", "kind", "providers")


def async_register(match: Match) -> Iterator[Match]:
    source = match.source
    for function in _register_functions(match.context):
        keyword = _async_keyword(function.node)
        if keyword and function.source is source:
            yield match.at(keyword, name="register")
        elif keyword:
            exports = [*source.occurrences("register"), *source.occurrences("default")]
            yield from (match.at(word, name="register") for word in exports[:1])


def drop_async(match: Match) -> Draft | Withheld:
    draft = Draft("Remove async")
    for function in _register_functions(match.context):
        source, node = function.source, function.node
        keyword = _async_keyword(node)
        if keyword is None or keyword.next_sibling is None:
            continue
        if any(source.function_of(word) == node for word in source.occurrences("await", node)):
            return Withheld("The function awaits something. Move that work into a service's `start`.")
        rest = source.text.data[keyword.end_byte : keyword.next_sibling.start_byte]
        draft.edit(source, Edit(keyword.start_byte, keyword.end_byte + len(rest) - len(rest.lstrip()), ""))
        draft.edit(source, *_without_promise(source, field(node, "return_type")))
    return draft


def lacks_startup(match: Match) -> Iterator[Match]:
    manifest, context = match.manifest, match.context
    entries = filter(None, map(manifest.get, _TRIGGERS))
    if manifest.root.has_error or any(entry.data for entry in entries):
        return
    for source in context.project.sources(context.pack):
        there = context.about(source)
        for symbol in (f"@api.{name}" for name in _NEED_STARTUP):
            if any(source.call(reference.expression) for reference in there.references_to(symbol)):
                yield match.but(name="activation.onStartup")
                return


def activate_on_startup(match: Match) -> Draft | Withheld:
    edits = match.manifest.setting(match.name, True)
    if not edits:
        return Withheld("`activation` is not an object.")
    return Draft(f"Set {match.name}").edit(match.manifest, *edits)


def route_without_auth(match: Match) -> Iterator[Match]:
    route = match.call.argument(0) if match.call else None
    if route and surely_lacks(match.context, route.value, "auth"):
        path = next((entry for entry in match.source.entries(route.value) or () if entry.keyword == "path"), None)
        yield match.at(path.value) if path else match


def hook_without_name(match: Match) -> Iterator[Match]:
    call = match.call
    if call and len(call.arguments) > 1 and not call.has_unpacked:
        options = call.argument(2)
        if options is None or surely_lacks(match.context, options.value, "name", "entry"):
            yield match


def service_without_id(match: Match) -> Iterator[Match]:
    service = match.argument
    if service is None:
        return
    kinds = [found.kind for found in match.context.value(service.value).definitions]
    # A constructor may set the id, so an instance is not judged.
    if kinds in (["function"], ["literal"]) or (
        kinds == ["object"] and surely_lacks(match.context, service.value, "id")
    ):
        yield match


def kind_not_in_manifest(match: Match) -> Iterator[Match]:
    manifest = plugin_manifest(match.context)
    if manifest is None or manifest.get("kind") is None:
        yield match


def declare_kind(match: Match) -> Draft | Withheld:
    manifest, value = plugin_manifest(match.context), field(match.reference.expression, "value")
    literal = match.context.resolver.literal(match.source, value) if value else None
    kind = literal.source.literal_text(literal.node) if literal else None
    edits = manifest.setting("kind", kind) if manifest and kind else None
    if not (manifest and edits):
        return Withheld("The fix needs a manifest, and a `kind` that is one string.")
    return Draft("Declare kind in the manifest").edit(manifest, *edits)


def _register_functions(context: Context) -> list[Definition]:
    """What the loader calls: the default export, its `register`, or an export of that name."""
    source, resolver = context.source, context.resolver
    exported = [context.value(term) for term in map(source.export, ("default", "register")) if term is not None]
    definitions = [found for value in exported for found in value.definitions]
    for reference in source.references("register"):
        member = source.definition(reference)
        if (
            member
            and member.receiver
            and resolver.holder(source, member.receiver).evidence(root_route("plugin")) == "proven"
        ):
            definitions.append(Definition(source, member.receiver, "object"))
    members = (resolver.declared(found, "register") for found in definitions if found.kind == "object")
    definitions += [found for value in [*members] if value for found in value.definitions]
    return [found for found in dict.fromkeys(definitions) if found.kind == "function"]


def _async_keyword(function: Node) -> Node | None:
    return next((child for child in function.children if child.type == "async"), None)


def _without_promise(source: Source, annotation: Node | None) -> list[Edit]:
    written = next(iter(parts(annotation)), None)
    if written is None or source.string(field(written, "name")) != "Promise":
        return []
    return [replacement(written, source.string(each)) for each in parts(field(written, "type_arguments"))[:1]]
