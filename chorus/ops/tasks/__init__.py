"""These operations list, add, tick and hand on the group's tasks."""

from typing import TYPE_CHECKING

from chorus.lazy import submodules

if TYPE_CHECKING:
    from chorus.ops.tasks import add as add
    from chorus.ops.tasks import change as change
    from chorus.ops.tasks import listing as listing
else:
    __getattr__ = submodules(__name__)
