"""Find out how large a file the remote accepts, from the pushes that it refuses.

No host says so beforehand, and each words its refusal differently. So after a refusal that may
be about size, the largest files are held back, and the push is tried again without them.

Each try lowers the limit to half of the largest file in the refused push, but not below 64 KB. Once
a push goes through, the limit is set just below the last refused size, and saved in git's settings.
"""

import re

from chorus import lazy
from chorus.errors import PushRejected
from chorus.model.notices import NoticeCode, code_of
from chorus.model.paths import is_note
from chorus.trace import trace
from chorus_adapters.git.clone.hold_back import NOTE_ALWAYS_SHARED, SIZE_SETTING
from chorus_adapters.git.plumbing.records import read_range
from chorus_adapters.git.plumbing.remote import ABOUT_SIZE
from chorus_adapters.git.sync.context import SyncContext

_SMALLEST_LIMIT = 64 * 1024
_OTHER_CAUSE = lazy.pattern(
    r"protected|sign(ed|ature)|permission|not allowed|denied|workflow|secret|cannot update", re.I
)


class SizeSearch:
    """This adjusts the size limit over the pushes of one sync.

    `run.py` calls `try_smaller` after a refused push, `give_up` if that returns False, and `settle`
    after a push that went through.
    """

    def __init__(self, context: SyncContext) -> None:
        self._context = context
        self._check = context.check
        # The limit and the notices as they were before the first try, for `give_up`.
        self._limit_before: int | None = None
        self._notices_before: list[str] = []
        self._refused: int | None = None  # the size of the largest file in the last refused push
        self.first_refusal: PushRejected | None = None

    def try_smaller(self, refusal: PushRejected, theirs: str | None, tip: str) -> bool:
        """Lower the limit for another try. False if size cannot be the cause."""
        reason = str(refusal.facts.get("reason", ""))
        if _OTHER_CAUSE.search(reason) and not ABOUT_SIZE.search(reason):
            return False
        largest = self._largest_file(theirs, tip)
        if largest <= _SMALLEST_LIMIT or largest > self._check.size_limit:
            return False
        if self.first_refusal is None:
            self.first_refusal = refusal
            self._limit_before = self._check.size_limit
            self._notices_before = list(self._context.notices)
        self._refused = largest
        self._check.size_limit = max(_SMALLEST_LIMIT, largest // 2)
        trace(f"the push was refused: trying without files over {self._check.size_limit} bytes")
        return True

    def require_proof(self) -> None:
        """Raise the first refusal again, unless the remote said that it was about size.

        This is for when nothing is left to push, so that no smaller push can show the cause.
        """
        refusal = self.first_refusal
        if refusal and not ABOUT_SIZE.search(str(refusal.facts.get("reason", ""))):
            raise refusal

    def settle(self) -> bool:
        """After a push that went through, remember what was too large. True if anything was.

        Files under that size were held back only as a guess, and now get their own try.
        """
        if self._refused is None:
            return False
        self._check.size_limit = self._refused - 1
        self._context.checkout.git.run("config", SIZE_SETTING, str(self._check.size_limit))
        # Drop the notices that the tries gave of large files, since the next round names again
        # what is still held. Earlier ones stay: a file that is only in history would not be named.
        self._context.notices[:] = [
            notice
            for notice in self._context.notices
            if notice in self._notices_before or code_of(notice) is not NoticeCode.TOO_LARGE
        ]
        self._refused = self.first_refusal = None
        return True

    def give_up(self) -> bool:
        """Go back to the limit as it was, since size was not the cause. True if it had changed."""
        if self.first_refusal is None or self._limit_before is None:
            return False
        self._check.size_limit = self._limit_before
        self._context.notices[:] = self._notices_before
        return True

    def _largest_file(self, theirs: str | None, tip: str) -> int:
        """Return the size of the largest outgoing file that a lower limit could hold back."""
        checkout = self._context.checkout
        sizes = []
        for record in read_range(checkout.git, tip, theirs):
            for delta in record.deltas:
                if delta.new is None or (delta.old and delta.old.blob == delta.new.blob):
                    continue  # no new content
                size = checkout.objects.size(delta.new)
                if size > NOTE_ALWAYS_SHARED or not is_note(delta.path):
                    sizes.append(size)
        checkout.objects.close()
        return max(sizes, default=0)
