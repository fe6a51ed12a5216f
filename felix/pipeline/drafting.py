"""Have the agent draft what a gate asks for, and wait there for its approval."""

from collections.abc import Callable

from felix.domain.errors import FelixError
from felix.domain.events import EventKind
from felix.domain.reports import Report
from felix.domain.stops import AwaitsApproval, BlockKind
from felix.pipeline.agents import Agents
from felix.pipeline.gates import Gate, Version
from felix.pipeline.job import Job
from felix.sandbox.sandbox import Limits

ATTEMPTS = 2


def drafted(job: Job, agents: Agents, read: Callable[[Report], Version], **variables: object) -> Gate:
    """The stage's gate, with a version to approve. `read` refuses a report by raising FelixError."""
    progress = job.progress
    gate = progress.gates.setdefault(progress.stage, Gate())
    while gate.needs_draft:
        report = agents.ask_worker(Limits(read_only=True), gate=gate, **variables)
        progress.go_to(progress.step)
        try:
            gate.add_draft(read(report))
            progress.feedback = None
        except FelixError as problem:
            job.log(EventKind.VERDICT, str(problem), ok=False, proof=progress.stage)
            progress.feedback, gate.attempts = str(problem), gate.attempts + 1
            if gate.attempts >= ATTEMPTS:
                gate.attempts = 0
                progress.block(
                    BlockKind.QUESTION,
                    f"The agent's draft cannot be used. {problem}",
                    resume_at=progress.step,
                )
        job.save()
    return gate


def approved_version(job: Job, gate: Gate) -> Version:
    if gate.approved_by is None:
        if not job.is_on_autopilot:
            raise AwaitsApproval
        gate.approved_by = "auto-pilot"
        job.log(EventKind.NOTE, f"Auto-pilot approved the {job.progress.stage}.")
    return gate.versions[-1]
