"""Work out the new `#heading` or `#^id` part of a link after a heading or block id changes.

The `rename` and `merge` operations use this to keep links to a section working.
"""

import re
from collections.abc import Mapping

from chorus.model.markdown.sections import heading_in_link, heading_key
from chorus.model.relinking.moves import NewHeading


def renamed_headings(titles: Mapping[str, str], ids: Mapping[str, str] | None = None) -> NewHeading:
    """Return a function that turns the part after a link's `#` into its new form.

    `titles` maps old headings to new ones, and `ids` does so for block ids in lower case.
    """
    by_key = {heading_key(old): heading_in_link(new) for old, new in titles.items()}
    by_anchor = {_anchor(old): _anchor(new) for old, new in titles.items()}

    def new_title(title: str) -> str:
        new = by_key.get(heading_key(title)) or by_anchor.get(title, title)
        return title if heading_key(new) == heading_key(title) else new

    def new_heading(heading: str) -> str:
        if heading.startswith("^"):
            return "^" + (ids or {}).get(heading[1:].lower(), heading[1:])
        return "#".join(map(new_title, heading.split("#")))

    return new_heading


def _anchor(title: str) -> str:
    """A heading as git hosts write it in a link: `old-plan` for `Old plan`."""
    return re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
