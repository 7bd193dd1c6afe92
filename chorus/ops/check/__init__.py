"""These operations check the whole vault, repair it, or bring it to the current schema."""

from typing import TYPE_CHECKING

from chorus.lazy import submodules

if TYPE_CHECKING:
    from chorus.ops.check import health as health
    from chorus.ops.check import lint as lint
    from chorus.ops.check import migrate as migrate
    from chorus.ops.check import sweep as sweep
else:
    __getattr__ = submodules(__name__)
