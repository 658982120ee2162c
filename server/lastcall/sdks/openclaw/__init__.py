"""What OpenClaw's rules need beyond data."""

from lastcall.engine.context import Check, Transform
from lastcall.sdks.openclaw import floors, hooks, memory, mentions, providers, removals, sessions, tts

CHECKS: dict[str, Check] = {
    "floor-too-old": floors.floor_too_old,
    "mirrored-env-vars": providers.mirrored_env_vars,
    "needs-tasks": removals.needs_tasks,
    "passes-guard": sessions.passes_guard,
    "passes-string": removals.passes_string,
    "takes-api": removals.takes_api,
    "undeclared-external-auth": providers.undeclared_external_auth,
    "unprepared-tts": tts.unprepared,
}
TRANSFORMS: dict[str, Transform] = {
    "await-prompt-hint": tts.await_prompt_hint,
    "await-upstream-link": sessions.await_upstream_link,
    "declare-external-auth": providers.declare_external_auth,
    "declare-floor": floors.declare_floor,
    "guard-to-authority": sessions.guard_to_authority,
    "list-entries": sessions.list_entries,
    "merge-env-vars": providers.merge_env_vars,
    "merge-memory-calls": memory.merge_memory_calls,
    "observe-spawn": hooks.observe_spawn,
    "prepare-patch": sessions.prepare_patch,
    "regroup-mention-options": mentions.regroup_mention_options,
    "rename-hook": hooks.rename_hook,
    "unwrap-web-search": providers.unwrap_web_search,
}
