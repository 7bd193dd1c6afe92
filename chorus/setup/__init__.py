"""Set up and check a machine and its vault: `init`, `join`, `doctor`, `connect` and the like.

Unlike the operations in `chorus.ops`, these are not given an open vault. They need none, or make or
open one themselves.
"""

from typing import TYPE_CHECKING

from chorus.lazy import submodules

if TYPE_CHECKING:
    from chorus.setup import build as build
    from chorus.setup import configure as configure
    from chorus.setup import connect as connect
    from chorus.setup import demo as demo
    from chorus.setup import doctor as doctor
    from chorus.setup import init as init
    from chorus.setup import join as join
    from chorus.setup import trust as trust
else:
    __getattr__ = submodules(__name__)
