"""The operations. Each takes a `Vault`, returns a frozen `Result` and never prints."""

from typing import TYPE_CHECKING

from chorus.lazy import submodules

if TYPE_CHECKING:
    from chorus.ops import append as append
    from chorus.ops import capture as capture
    from chorus.ops import conflicts as conflicts
    from chorus.ops import edit as edit
    from chorus.ops import health as health
    from chorus.ops import history as history
    from chorus.ops import inbox as inbox
    from chorus.ops import inputs as inputs
    from chorus.ops import lint as lint
    from chorus.ops import load as load
    from chorus.ops import log as log
    from chorus.ops import merge as merge
    from chorus.ops import migrate as migrate
    from chorus.ops import prefer as prefer
    from chorus.ops import read as read
    from chorus.ops import recall as recall
    from chorus.ops import reflect as reflect
    from chorus.ops import rename as rename
    from chorus.ops import replay as replay
    from chorus.ops import result as result
    from chorus.ops import rollup as rollup
    from chorus.ops import save as save
    from chorus.ops import scope as scope
    from chorus.ops import sweep as sweep
    from chorus.ops import sync as sync
    from chorus.ops import triage as triage
    from chorus.ops import undo as undo
    from chorus.ops import watch as watch
else:
    __getattr__ = submodules(__name__)
