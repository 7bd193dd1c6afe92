"""The routing table: for each kind of note, where it goes, who may write it and how it merges.

The built-in kinds are in `routing.json`, and a group adds its own in `_agent/routing.json`.
"""

from chorus_routing.route import PERIODIC_KINDS, Route
from chorus_routing.table import GROUP_ROUTING, Routes

__all__ = ["GROUP_ROUTING", "PERIODIC_KINDS", "Route", "Routes"]
