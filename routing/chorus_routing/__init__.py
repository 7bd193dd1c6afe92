"""What may be written where: `routing.json`, a group's additions to it, and the matcher."""

from chorus_routing.route import Route
from chorus_routing.table import GROUP_ROUTING, Routes

__all__ = ["GROUP_ROUTING", "Route", "Routes"]
