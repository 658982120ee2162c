"""What OpenClaw's rules need beyond data."""

from lastcall.engine.context import Check, Transform

CHECKS: dict[str, Check] = {}
TRANSFORMS: dict[str, Transform] = {}
