"""This package holds the operations. Each takes a `Vault`, returns a `Result` and never prints.

The operations are in the folders, each beside the helpers that it needs. `operation.py` and
`result.py` have their base classes, and `queueing.py` runs one on a backend that has an outbox.
"""

from typing import TYPE_CHECKING

from chorus.lazy import submodules

if TYPE_CHECKING:
    from chorus.ops import check as check
    from chorus.ops import find as find
    from chorus.ops import organize as organize
    from chorus.ops import queueing as queueing
    from chorus.ops import syncing as syncing
    from chorus.ops import tasks as tasks
    from chorus.ops import write as write
else:
    __getattr__ = submodules(__name__)
