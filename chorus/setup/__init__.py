"""These operations run before a vault can be opened, or bring their own."""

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
