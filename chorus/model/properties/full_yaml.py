"""Read frontmatter of any shape with PyYAML, within the limits of depth and size.

`frontmatter.py` falls back on this for whatever its own quick reader cannot handle. Lint uses
`repeated_keys`, since reading silently keeps only the last value of a key that stands twice.
"""

import yaml

from chorus.errors import InvalidNote, LimitExceeded
from chorus.model.limits import FRONTMATTER_BYTES, FRONTMATTER_DEPTH

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_TOO_DEEP = "the frontmatter is nested deeper than the limit of 50 levels"


def read(block: str) -> dict[str, object]:
    """Read the block's properties, with every single value as text."""
    try:
        _check_shape(block)
        properties = yaml.load(block, Loader=_LOADER)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "it holds a control character"
        if "nesting depth" in problem:  # libyaml's own limit, met while it looks ahead
            raise LimitExceeded(_TOO_DEEP) from error
        raise InvalidNote(
            f"the frontmatter is not valid YAML ({problem})", line=mark.line + 2 if mark else 1
        ) from error
    if properties is not None and not isinstance(properties, dict):
        raise InvalidNote("the frontmatter is not a list of `key: value` lines", line=2)
    return properties or {}


def _check_shape(block: str) -> None:
    """Raise `LimitExceeded` if the YAML is nested too deeply, or its aliases expand too far.

    It goes by parser events, before anything is built. An alias (`*a`) repeats the value that has
    the anchor (`&a`). A value's height is how many levels of lists and maps it holds.
    """
    could_be_deep = sum(map(block.count, "[{-:?")) > FRONTMATTER_DEPTH
    if not could_be_deep and not ("&" in block and "*" in block):
        return
    size = 0
    anchored: dict[str | None, tuple[int, int]] = {}  # The size and height of what each names.
    opened: list[tuple[str | None, int]] = []  # Each open collection's anchor, and `size` then.
    heights = [0]  # Of the tallest item so far, in the document and in each open collection.
    for event in yaml.parse(block, Loader=_LOADER):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            heights.append(0)
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            height = heights.pop() + 1
            anchored[anchor] = size - start, height
            heights[-1] = max(heights[-1], height)
        elif isinstance(event, yaml.ScalarEvent):
            length = len(event.value) or 1
            anchored[event.anchor] = length, 0
            size += length
        elif isinstance(event, yaml.AliasEvent):
            repeated, height = anchored.get(event.anchor, (1, 0))
            size += repeated
            heights[-1] = max(heights[-1], height)
        if len(opened) + heights[-1] > FRONTMATTER_DEPTH:
            raise LimitExceeded(_TOO_DEEP)
        if size > FRONTMATTER_BYTES:
            raise LimitExceeded("the frontmatter's aliases expand past the limit of 256 KB")


def repeated_keys(block: str) -> list[tuple[str, int]]:
    """Each key of a readable block that stands a second time, with the note's line."""
    root = yaml.compose(block, Loader=_LOADER)
    seen: set[str] = set()
    repeated = []
    for key, _ in root.value if isinstance(root, yaml.MappingNode) else ():
        if key.value in seen:
            repeated.append((key.value, key.start_mark.line + 2))
        seen.add(key.value)
    return repeated
