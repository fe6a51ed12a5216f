from felix.domain.errors import FelixError
from felix.domain.events import EventKind
from felix.ops import snapshots
from felix.ops.gatekeeper import Gatekeeper
from felix.ops.logbook import Logbook
from felix.ops.record import Step


def undo(logbook: Logbook, gate: Gatekeeper) -> bool:
    """The last step first. One that is refused does not stop those before it. True if none was."""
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
