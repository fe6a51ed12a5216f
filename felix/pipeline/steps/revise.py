from felix.domain.events import EventKind
from felix.domain.reports import Report
from felix.domain.stops import BlockKind
from felix.domain.text import count, some
from felix.pipeline.agents import Agents
from felix.pipeline.handoff import REVISION, hand_over, what_was_asked
from felix.pipeline.job import Job
from felix.pipeline.locks import why_no_longer_red
from felix.pipeline.progress import Step
from felix.pipeline.revisions import Cause
from felix.pipeline.upstream import take_undecided
from felix.sandbox.sandbox import Limits

MESSAGES = {
    Cause.STACK: "Follow the changes below this branch",
    Cause.BY_HAND: "Add changes made by hand",
    Cause.CI: "Fix CI",
    Cause.CONFLICT: "Resolve conflicts with the base branch",
}


def revise(job: Job, agents: Agents) -> Step:
    progress, revision, work = job.progress, job.revision, job.work
    if revision.judged is None:
        revision.judged = job.worktree.snapshot()
        job.save()
    report = agents.ask_worker(Limits(), asked=what_was_asked(job))
    hand_over(job, REVISION, report.summary)
    tree = job.worktree.snapshot()
    revision.summary, revision.changed = report.summary, revision.changed or tree != revision.judged
    if report.commit_message or work.message == revision.before["work"]["message"]:
        work.message = report.commit_message or MESSAGES.get(revision.cause, "Address review comments")
    progress.tests.retire(report.retired)
    progress.feedback = None
    _take_answers(job, report)
    take_undecided(job)

    if problem := why_no_longer_red(job, revision.judged, tree, report.claims_for(job.ticket.goals)):
        return _send_back(job, BlockKind.NOT_RED, problem)
    revision.judged = None
    if revision.unanswered:
        return _send_back(
            job, BlockKind.REVIEW, f"These comments have no reply: {some(revision.unanswered, 200)}."
        )
    pushed = revision.before["work"]
    if (tree, work.parents) == (pushed["tree"], pushed["parents"]) and progress.evidence:
        job.log(EventKind.NOTE, "No file has changed, so the evidence stands.")
        revision.changed, progress.draft_because = False, revision.before["draft_because"]
        return progress.after_review
    # A draft's tests may never have been red.
    return Step.WRITE_TESTS if progress.tests.before_writing else Step.PROVE_GREEN


def _take_answers(job: Job, report: Report) -> None:
    revision = job.revision
    threads = {each: thread.id for thread in revision.threads for each in (thread.id, *thread.new)}
    for answer in report.replies:
        if (thread := threads.get(answer.comment_id.strip())) and answer.text.strip():
            revision.answers[thread] = answer.text.strip()


def _send_back(job: Job, kind: BlockKind, problem: str) -> Step:
    progress = job.progress
    job.log(EventKind.VERDICT, problem, ok=False, proof="revise")
    progress.feedback = problem
    if progress.cycle >= progress.cycle_limit:
        reason = f"The revision is not done after {count(progress.cycle, 'attempt')}. {problem}"
        progress.block(kind, reason, resume_at=Step.REVISE)
    return Step.REVISE
