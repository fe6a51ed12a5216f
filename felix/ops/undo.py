from felix.domain.errors import FelixError
from felix.domain.events import EventKind
from felix.ops import snapshots
from felix.ops.gatekeeper import Gatekeeper
from felix.ops.logbook import Logbook
from felix.ops.record import Step


def undo(logbook: Logbook, gate: Gatekeeper, *, keep_going: bool = False) -> bool:
    """The last step first. True if none was refused."""
    is_whole = True
    for number, step in reversed(list(enumerate(logbook.record.ledger, start=1))):
        if step.can_be_undone:
            try:
                _undo_step(step, gate)
                step.status = "undone"
                logbook.log(EventKind.VERDICT, f"Undid step {number}: {step.command}", ok=True)
            except FelixError as refusal:
                is_whole = False
                logbook.log(EventKind.VERDICT, f"Step {number} is not undone. {refusal}", ok=False)
            logbook.save()
        if not is_whole and not keep_going:
            # An earlier step may have made the backup that is now wanted.
            if any(each.can_be_undone for each in logbook.record.ledger[: number - 1]):
                way_on = f"To undo them all the same: felix undo {logbook.record.id} --keep-going"
                logbook.log(EventKind.NOTE, f"The steps before it are left as they are. {way_on}")
            break
        if step.lasting:
            logbook.log(
                EventKind.NOTE, f"Of step {number}, this cannot be undone: {'; '.join(step.lasting)}."
            )
    return is_whole


def _undo_step(step: Step, gate: Gatekeeper) -> None:
    if step.status == "begun" and step.files:
        copies = [f"{change.saved} was {path}" for path, change in step.files.items() if change.saved]
        raise FelixError(
            "Felix was killed during it, so it cannot tell its changes from later ones. "
            f"{'; '.join(copies[:20])}"
        )
    snapshots.restore(step.files)
    step.files = {}
    while step.inverses:
        if not (result := gate.undo_with(step.inverses[0])).ok:
            raise FelixError(f"`{step.inverses[0]}` {result.ending}.")
        step.inverses.pop(0)
