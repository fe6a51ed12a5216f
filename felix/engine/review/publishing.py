"""What a ticket's card and log say once its run has pushed."""

from felix.domain.events import EventKind
from felix.domain.review import PullState, Review
from felix.domain.tickets import Ticket
from felix.pipeline.job import Job
from felix.pipeline.pull_request import proposal_of


def review_after_push(old: Review | None, job: Job) -> Review:
    """What GitHub said of the commit before no longer holds. The watcher fills it in again."""
    progress, commit = job.progress, job.progress.published[-1].commit
    state = PullState.OPEN if progress.pr_url else PullState.READY if job.github else PullState.BRANCH
    stacked_on = progress.stack.signature if progress.stack else {}
    current = {
        "base": job.work.base_branch,
        "stacked_on": stacked_on,
        "unfinished": bool(progress.draft_because),
    }
    if old and (old.state, old.proven) == (state, commit):
        return old.model_copy(update=current)
    proposal = proposal_of(progress, job.ticket, job.project)
    is_same_pull = old is not None and old.state is PullState.OPEN
    kept = {"ci_seen_on", "waiting", "from_strangers", "unsubmitted", "version"}
    is_draft = proposal.draft if progress.pr_url else bool(progress.draft_because)
    return Review(
        state=state,
        proven=commit,
        head=commit,
        hands_off=bool(progress.draft_because),
        draft=old.draft if old and is_same_pull else is_draft,
        approval=old.approval if old and is_same_pull else None,
        **(old.model_dump(include=kept) if old else {}) | current,
    )


def log_publication(job: Job, ticket: Ticket) -> None:
    project = job.project
    if ticket.pr_url:
        job.log(EventKind.PUBLISHED, f"The pull request is open: {ticket.pr_url}", url=ticket.pr_url)
        return
    if job.github:
        job.log(
            EventKind.PUBLISHED,
            f"The branch {ticket.branch} is pushed. Its pull request waits for your click.",
        )
        return
    job.log(EventKind.PUBLISHED, f"The branch {ticket.branch} is in {project.source}.")
    if project.github:
        job.log(EventKind.NOTE, f"With a GitHub token, Felix would open a pull request on {project.github}.")
