"""A project's object files, kept in shares so that a change to one file touches little."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import numpy as np
from msgspec import Struct

from polyglot.sources.batches import Batch, Unreadable, list_paths
from polyglot.sources.listing import SUFFIX
from polyglot.sources.object_files import FILES_A_SHARE, read_object_files, read_shares
from polyglot.sources.parallel import Progress, no_progress
from polyglot.sources.stamps import Listing
from polyglot.sources.values import Converter

MOST_EDITED = 64
"""With more changed files than this, their shares are read again whole."""
_MOST_PATCHES = 24
"""How often a share takes in single files, each time as further batches, before it is read again whole."""


class Share(Struct, frozen=True):
    """What the files in one range of names hold."""

    batches: Sequence[Batch]
    unreadable: Sequence[Unreadable] = ()
    patches: int = 0


class Edit(Struct, frozen=True):
    """What some files held before a change, and after it."""

    before: Share
    after: Share


type Stored = Callable[[], Share | None]
"""Fetches a share that an earlier build read, unless it is lost."""


class ObjectFiles:
    """`shares[n]` has the names from `bounds[n]` up to the next bound. None stands for one that is not read yet."""

    def __init__(
        self,
        converter: Converter,
        folder: Path,
        listing: Listing,
        stored: Sequence[tuple[str, Stored | None]] = (),
    ) -> None:
        self._converter = converter
        self._folder = folder
        self.listing = listing
        self.bounds = [bound for bound, _ in stored]
        self.shares: list[Share | Stored | None] = [fetch for _, fetch in stored]
        if not stored:
            self._forget()

    def _forget(self) -> None:
        self.bounds = ["", *self.listing.names[FILES_A_SHARE::FILES_A_SHARE]]
        self.shares = [None] * len(self.bounds)

    def update(self, listing: Listing, changed: Collection[str]) -> Edit | None:
        """Takes in the files that were changed, added or deleted. Gives None if it cannot say what they held."""
        self.listing = listing
        by_share: defaultdict[int, list[str]] = defaultdict(list)
        for name in sorted(changed):
            by_share[bisect_right(self.bounds, name) - 1].append(name)
        if any(len(self._names(index)) > 4 * FILES_A_SHARE for index in by_share):
            self._forget()
            return None
        edits = []
        for index, names in by_share.items():
            share = self._fetch(index) if len(changed) <= MOST_EDITED else None
            self.shares[index] = None
            if share:
                edits.append(self._patch(index, share, names))
        if len(edits) < len(by_share):
            return None
        return Edit(joined([edit.before for edit in edits]), joined([edit.after for edit in edits]))

    def read(self, progress: Progress = no_progress) -> Share:
        """All of them."""
        missing = [index for index in range(len(self.shares)) if not self._fetch(index)]
        results = read_shares(self._converter, self._folder, list(map(self._names, missing)), progress)
        for index, (batches, unreadable) in zip(missing, results, strict=True):
            self.shares[index] = Share(batches, unreadable)
        return joined([share for share in self.shares if isinstance(share, Share)])

    def _names(self, index: int) -> list[str]:
        names, bounds = self.listing.names, self.bounds
        end = bisect_left(names, bounds[index + 1]) if index + 1 < len(bounds) else len(names)
        return names[bisect_left(names, bounds[index]) : end]

    def _fetch(self, index: int) -> Share | None:
        share = self.shares[index]
        self.shares[index] = share = share() if callable(share) else share
        return share

    def _patch(self, index: int, share: Share, names: Sequence[str]) -> Edit:
        stale = {name[: -len(SUFFIX)] for name in names}
        # Where case matters, `a.json` and `a.JSON` have one path, so both are read again.
        present = [name for name in self._names(index) if name[: -len(SUFFIX)] in stale]
        after = Share(*read_object_files(self._converter, self._folder, present, no_progress))
        kept, gone = [], []
        for batch in share.batches:
            paths = batch.owners or list_paths(batch.paths)
            if stale.isdisjoint(paths):
                kept.append(batch)
                continue
            is_stale = np.array([path in stale for path in paths])
            gone.append(batch.take(np.flatnonzero(is_stale)))
            if not is_stale.all():
                kept.append(batch.take(np.flatnonzero(~is_stale)))
        lost = [one for one in share.unreadable if (one.owner or one.path) in stale]
        unreadable = [one for one in share.unreadable if one not in lost]
        # A file that is saved again and again replaces its own batches.
        patches = share.patches + (len(kept) + len(after.batches) > len(share.batches))
        if patches <= _MOST_PATCHES:
            self.shares[index] = Share([*kept, *after.batches], [*unreadable, *after.unreadable], patches)
        return Edit(Share(gone, lost), after)


def joined(shares: Sequence[Share]) -> Share:
    return Share(
        [batch for share in shares for batch in share.batches], [one for share in shares for one in share.unreadable]
    )
