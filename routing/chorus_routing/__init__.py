"""Says what may be written where, from `routing.json` and a group's additions to it."""

from chorus_routing.route import PERIODIC_KINDS, Route
from chorus_routing.table import GROUP_ROUTING, Routes

__all__ = ["GROUP_ROUTING", "PERIODIC_KINDS", "Route", "Routes"]
