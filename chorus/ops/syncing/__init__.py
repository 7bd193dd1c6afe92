"""These operations keep members' copies of the vault in step."""

from typing import TYPE_CHECKING

from chorus.lazy import submodules

if TYPE_CHECKING:
    from chorus.ops.syncing import conflicts as conflicts
    from chorus.ops.syncing import sync as sync
    from chorus.ops.syncing import watch as watch
else:
    __getattr__ = submodules(__name__)
