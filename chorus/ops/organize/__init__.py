"""These operations sort, move and review what the memory holds, and list or retire members."""

from typing import TYPE_CHECKING

from chorus.lazy import submodules

if TYPE_CHECKING:
    from chorus.ops.organize import history as history
    from chorus.ops.organize import members as members
    from chorus.ops.organize import merge as merge
    from chorus.ops.organize import reflect as reflect
    from chorus.ops.organize import rename as rename
    from chorus.ops.organize import rollup as rollup
    from chorus.ops.organize import triage as triage
    from chorus.ops.organize import undo as undo
else:
    __getattr__ = submodules(__name__)
