"""What is needed to undo a step is stored before the step runs."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from felix.domain.errors import FelixError
from felix.domain.text import some
from felix.home.spare import with_room
from felix.ops import snapshots
from felix.ops.gate.risk import Risk
from felix.ops.logbook import Logbook
from felix.ops.record import Step

SMALL_BYTES = 1_000_000  # Deleting less than this is not how a disk is freed.
LARGEST_SAVED_BYTES = 5_000_000_000


class Preparation:
    """Worked out before the question, so that it can say what cannot be undone."""

    def __init__(self, logbook: Logbook, risk: Risk) -> None:
        self._logbook, self._risk = logbook, risk
        self.lasting = list(risk.lasting)
        self._copies: Path | None = None
        self._modes: snapshots.Listing = {}
        try:
            self._modes = snapshots.listing(risk.modes, whole=False)
            files = snapshots.listing(risk.files)
            self._copies = self._place_for(files) if risk.files else None
            if linked := snapshots.hard_linked(files):
                self.lasting.append(f"if it removes the hard link {some(linked, 3)}, only a copy comes back")
        except snapshots.CannotSave as reason:
            self.lasting.append(str(reason))
        touched = (*risk.files, *risk.modes)
        if risk.elevated and os.geteuid() and touched:
            self.lasting.append("putting its files back may need root, which `felix undo` does not have")

    @contextmanager
    def recorded(self, command: str, succeeds: Callable[[str], bool]) -> Iterator[Step]:
        risk, record = self._risk, self._logbook.record
        step = Step(
            command=self._logbook.mask(command),
            directory=record.directory,
            tier=str(risk.tier),
            lasting=self.lasting,
        )
        step.inverses = [each.command for each in reversed(risk.inverses) if not succeeds(each.needless_if)]
        try:
            modes = snapshots.save(self._modes, None)
            # Listed again: the answer may have taken a while.
            files = snapshots.save(snapshots.listing(risk.files), self._copies) if self._copies else {}
        except (OSError, snapshots.CannotSave) as error:
            shutil.rmtree(self._copies or "", ignore_errors=True)
            raise FelixError(f"Its files could not be saved first: {error}.") from error
        step.files = modes | files
        record.ledger.append(step)
        try:
            self._logbook.save()
        except FelixError:
            record.ledger.pop()
            raise
        try:
            yield step
        finally:
            step.files = snapshots.changed(modes, risk.modes, with_content=False)
            step.files |= snapshots.changed(files, risk.files, with_content=True) if self._copies else {}
            step.status = "failed" if step.status == "begun" else step.status
            self._logbook.save()

    def _place_for(self, found: snapshots.Listing) -> Path:
        size, record = snapshots.size_of(found), self._logbook.record
        for path, details in found.items():
            is_plain = stat.S_ISREG(details.st_mode) and os.access(path, os.R_OK)
            if not (is_plain or stat.S_ISDIR(details.st_mode) or stat.S_ISLNK(details.st_mode)):
                raise snapshots.CannotSave(f"{path} cannot be copied")
        if size > LARGEST_SAVED_BYTES:
            raise snapshots.CannotSave(f"{size / 1e9:,.1f} GB is too much to keep a copy of")
        is_freeing = self._risk.frees_space and size > SMALL_BYTES
        volumes = frozenset(each.st_dev for each in found.values() if is_freeing)
        for root in with_room(self._logbook.home, size, not_on=volumes):
            return root / record.id / "undo" / str(len(record.ledger) + 1)
        where = "a copy on the same disk would free nothing, and no other" if is_freeing else "no disk"
        raise snapshots.CannotSave(f"{where} has room for {size / 1e6:,.0f} MB")
