"""Define notices, which tell a member what they should know of an operation and what to do next.

They are in the model because adapters and operations both make them, and the faces filter them. A
notice needs a code only if some part must recognise it; any other is a plain `str`.
"""

from enum import Enum, auto
from typing import Self


class NoticeCode(Enum):
    """A code says what a notice is about, for the parts of CHORUS that tell notices apart."""

    NOT_SHARED = auto()  # Changes on this machine have not reached the group yet.
    REMOVAL = auto()  # A sync has found a removal that may be an accident.
    OPEN_REMOVALS = auto()  # A reminder of those that an earlier sync found.
    TOO_LARGE = auto()  # A file was held back for its size.


class Notice(str):
    """This is a notice with a code. To a program it is plain text, like any other notice."""

    code: NoticeCode | None

    def __new__(cls, text: str, code: NoticeCode | None = None) -> Self:
        notice = super().__new__(cls, text)
        notice.code = code
        return notice


def code_of(notice: str) -> NoticeCode | None:
    return notice.code if isinstance(notice, Notice) else None


def without_repeats(notices: list[str]) -> list[str]:
    """Drop repeated notices, and the reminder of open removals where one is reported anew."""
    has_new_removal = NoticeCode.REMOVAL in map(code_of, notices)
    distinct = dict.fromkeys(notices)
    return [n for n in distinct if not (has_new_removal and code_of(n) is NoticeCode.OPEN_REMOVALS)]
