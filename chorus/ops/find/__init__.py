"""These operations read the memory, and `embed` sets up how `recall` searches it."""

from typing import TYPE_CHECKING

from chorus.lazy import submodules

if TYPE_CHECKING:
    from chorus.ops.find import embed as embed
    from chorus.ops.find import listing as listing
    from chorus.ops.find import load as load
    from chorus.ops.find import read as read
    from chorus.ops.find import recall as recall
else:
    __getattr__ = submodules(__name__)
