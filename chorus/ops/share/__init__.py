"""These operations keep members' copies of the vault in step.

The command `chorus share`, which makes one private note a shared one, is in `ops/write/share.py`.
"""

from typing import TYPE_CHECKING

from chorus.lazy import submodules

if TYPE_CHECKING:
    from chorus.ops.share import conflicts as conflicts
    from chorus.ops.share import sync as sync
    from chorus.ops.share import watch as watch
else:
    __getattr__ = submodules(__name__)
