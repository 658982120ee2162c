"""The checks and transforms that packs may name. This table is fixed: a pack cannot add code."""

from lastcall.deprecations.context import Functions
from lastcall.sdks import migrations, neko, openclaw

FUNCTIONS = Functions(
    checks={**openclaw.CHECKS, **neko.CHECKS, **migrations.CHECKS},
    transforms={**openclaw.TRANSFORMS, **neko.TRANSFORMS, **migrations.TRANSFORMS},
)
