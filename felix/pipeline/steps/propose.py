"""A goal's ticket builds nothing. Its agent reads the code and proposes other tickets."""

import posixpath
import re

from felix.domain.errors import FelixError
from felix.domain.events import EventKind
from felix.domain.proposals import checked_proposals
from felix.domain.reports import Proposed, Report
from felix.domain.stops import AwaitsApproval
from felix.domain.tickets import Purpose
from felix.knowledge.retrieval import telling_words
from felix.pipeline.agents import Agents
from felix.pipeline.drafting import drafted
from felix.pipeline.gates import Version
from felix.pipeline.job import Job
from felix.pipeline.progress import Step

LISTED_TICKETS = 300
ALIKE = 0.75  # The share of two titles' words that they have in common.


def propose(job: Job, agents: Agents) -> Step:
    titles = job.desk.titles()

    def read(report: Report) -> Version:
        tickets = report.tickets
        if job.ticket.purpose is Purpose.SUGGEST:
            tickets = _worth_suggesting(job, tickets, titles)
        elif not tickets:
            raise FelixError("No ticket is proposed. List them in `tickets`.")
        elif bare := [each.title for each in tickets if not any(map(str.strip, each.criteria))]:
            raise FelixError(f"“{bare[0]}” has no acceptance criteria.")
        checked_proposals(tickets)
        return Version(text=report.summary, tickets=tickets)

    drafted(job, agents, read, existing=list(titles.items())[:LISTED_TICKETS])
    raise AwaitsApproval  # Accepting them ends the run.


def _worth_suggesting(job: Job, tickets: list[Proposed], titles: dict[int, str]) -> list[Proposed]:
    files = set(job.clone.files(job.work.base))
    known = [(f"#{number}", telling_words(title)) for number, title in titles.items()]
    kept = []
    for ticket in tickets:
        cited = (posixpath.normpath(re.sub(r":[\d-]+$", "", path.strip())) for path in ticket.files)
        real, words = [path for path in dict.fromkeys(cited) if path in files], telling_words(ticket.title)
        twin = next(
            (name for name, other in known if words and len(words & other) >= ALIKE * len(words | other)),
            None,
        )
        if twin or not real:
            reason = f"it repeats {twin}" if twin else "it cites no file of the repository"
            job.log(EventKind.NOTE, f"Left out “{ticket.title}”: {reason}.")
        else:
            kept.append(ticket.model_copy(update={"files": real, "after": []}))
            known.append(("another suggestion", words))
    return kept
