"""What N.E.K.O's rules need beyond data."""

from lastcall.deprecations.context import Check, Transform
from lastcall.sdks.neko import bus_watch, bus_where, imports, keywords, manifest, memory, push_calls

CHECKS: dict[str, Check] = {
    "neko-from-the-sdk": imports.from_the_sdk,
    "neko-local-steps": bus_watch.local_steps,
    "neko-memory-property": memory.sdk_property,
    "neko-old-memory-client": memory.old_client,
    "neko-push-fields": push_calls.v1_fields,
    "neko-runtime-tables": manifest.runtime_tables,
    "neko-snapshot": bus_watch.snapshot,
    "neko-unknown-events": bus_watch.unknown_events,
}
TRANSFORMS: dict[str, Transform] = {
    "neko-drop-fast-path": keywords.without_fast_path,
    "neko-drop-host": manifest.without_host,
    "neko-entry-by-keyword": imports.entry_by_keyword,
    "neko-memory-through-bus": memory.through_the_bus,
    "neko-moved": imports.moved,
    "neko-nearest-event": bus_watch.nearest_event,
    "neko-new-result": imports.new_result,
    "neko-push-v2": push_calls.to_v2,
    "neko-replayable-step": bus_watch.replayable_step,
    "neko-reply-as-delivery": keywords.reply_as_delivery,
    "neko-without-where": bus_where.without_where,
}
