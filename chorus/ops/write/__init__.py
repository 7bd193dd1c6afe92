"""These operations add to the memory, or change one note."""

from typing import TYPE_CHECKING

from chorus.lazy import submodules

if TYPE_CHECKING:
    from chorus.ops.write import append as append
    from chorus.ops.write import capture as capture
    from chorus.ops.write import edit as edit
    from chorus.ops.write import forget as forget
    from chorus.ops.write import importing as importing
    from chorus.ops.write import inbox as inbox
    from chorus.ops.write import link as link
    from chorus.ops.write import log as log
    from chorus.ops.write import prefer as prefer
    from chorus.ops.write import save as save
    from chorus.ops.write import scope as scope
    from chorus.ops.write import share as share
else:
    __getattr__ = submodules(__name__)
