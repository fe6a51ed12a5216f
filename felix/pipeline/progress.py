"""A run's checkpoint: all that a restart needs in order to go on at the unfinished step."""

from enum import StrEnum
from typing import NoReturn

from pydantic import BaseModel

from felix.domain.columns import Kind
from felix.domain.dependencies import Stack
from felix.domain.models import RuntimeName
from felix.domain.reports import CriterionTests, Finding, Report, Retired
from felix.domain.spending import Usage
from felix.domain.stops import Blocked, BlockKind
from felix.pipeline.gates import Gate
from felix.pipeline.revisions import Published, Remark, Revision
from felix.proof.evidence import Evidence
from felix.proof.red import Red
from felix.proof.results import stands_for

CYCLES = 3


class Step(StrEnum):
    PREPARE = "prepare"
    JOIN = "join"
    DECOMPOSE = "decompose"
    SUGGEST = "suggest"
    EXPLORE = "explore"
    SPEC = "spec"
    PLAN = "plan"
    WRITE_TESTS = "write-tests"
    PROVE_RED = "prove-red"
    RACE = "race"
    GATHER = "gather"
    IMPLEMENT = "implement"
    REVISE = "revise"
    PROVE_GREEN = "prove-green"
    REVIEW = "review"
    LEARN = "learn"
    PUBLISH = "publish"
    REPLY = "reply"
    FINISHED = "finished"

    def is_after(self, other: Step) -> bool:
        return list(Step).index(self) > list(Step).index(other)


class Brief(BaseModel):
    """The ticket as the run last saw it."""

    title: str
    description: str
    goals: list[str]
    kind: Kind
    attachments: list[str] = []


class Work(BaseModel):
    """Git object ids."""

    branch: str
    base_branch: str
    baseline: str  # The commit that the run began from.
    base: str  # The newest commit of the base branch that has been merged in.
    parents: list[str]  # Of the commit to come.
    tree: str  # At the last checkpoint.
    fork: str | None = None  # Where the branch is pushed, if not to the project's own repository.
    submodules: list[str] = []
    provisioned: list[str] = []
    set_up_for: str | None = None
    had_hooks: bool = False
    absorbed: list[str] = []  # Merged predecessors' last commits, whose merges it has taken in.
    remote_tip: str | None = None  # The branch as the remote last had it.
    conflicts: list[str] = []
    to_decide: list[str] = []  # Conflicts that leave no marker, of which the agent has yet to hear.
    decided: list[str] = []
    message: str | None = None
    passed: str | None = None  # The tree that passed the checks.
    reviewed: str | None = None  # The patch id of the change that passed review.


class Tests(BaseModel):
    claims: list[CriterionTests] = []
    retired: list[Retired] = []
    old_code: str | None = None  # The baseline's tree, with the new tests laid over it.
    before_writing: str | None = None
    locked: list[str] = []
    locked_in: str | None = None  # The tree that holds the locked files as they must stay.
    red: Red = Red()
    attempts: int = 0
    rewritten_because: str | None = None
    revised_in: list[int] = []

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for claim in self.claims for name in claim.tests))

    def retire(self, tests: list[Retired]) -> None:
        self.retired += [each for each in tests if each not in self.retired]

    def is_retired(self, test: str) -> bool:
        return any(each.test == test or stands_for(each.test, test) for each in self.retired)


class Agent(BaseModel):
    conversation: str | None = None
    runtime: RuntimeName = "claude"
    forked_from: str | None = None  # The conversation of the ticket before it in its chain.
    briefed: bool = False
    replies_told: int = 0
    lessons_told: list[int] = []
    approved_told: list[str] = []


class Proposal(BaseModel):
    title: str
    description: str
    draft: bool


class Race(BaseModel):
    models: list[str]
    start: str  # The tree that every entrant begins from.
    revision: int  # Of the ticket's text.
    entrants: list[int] = []
    replies_told: int = 0
    was_lost: bool = False  # By all, so that going on gives each another try.
    counted_usd: float = 0
    counted_tokens: int = 0
    pick: int | None = None
    outcome: str | None = None

    @property
    def terms(self) -> object:
        return sorted(self.models), self.start, self.revision


class Progress(BaseModel):
    step: Step = Step.PREPARE
    brief: Brief | None = None
    work: Work | None = None
    tests: Tests = Tests()
    cycle: int = 0
    cycle_begun: bool = False
    cycle_limit: int = CYCLES
    review_rounds: int = 0
    pauses: int = 0
    owes_first_checks: bool = False  # They are left to run beside explore.
    warned_about: list[str] = []  # Checks that failed before the change.
    files: list[str] = []  # That explore expects the ticket to change.
    may_collide: bool = False
    gates: dict[str, Gate] = {}  # By stage.
    stack: Stack | None = None
    race: Race | None = None
    is_entry: bool = False  # In another ticket's race.
    learns: bool = True
    seconds: float = 0  # In a slot.

    worker: Agent = Agent()
    reviewer: Agent = Agent()
    conversations: list[str] = []  # All that it has begun.
    asked: bool = False  # The current step's prompt has been sent.
    report: Report | None = None  # Paid for, and not yet acted on.
    context: dict[str, str] = {}
    feedback: str | None = None
    replies: list[str] = []
    before_handwork: str | None = None  # The tree at which a person took over.
    by_hand: list[str] = []
    beside_dev_server: list[str] = []  # Files that changed while one ran.
    remarks: list[Remark] = []  # Not yet learned from.
    lessons_given: dict[int, str] = {}

    evidence: Evidence | None = None
    findings: list[Finding] = []
    pr_title: str | None = None
    pr_description: str | None = None
    draft_because: str | None = None
    chosen: Proposal | None = None  # By the user, where pull requests open on a click.
    pr_described_as: str = ""
    pr_evidence: str = ""
    pr_url: str | None = None
    notice: str | None = None  # For the card, when the run has ended.

    revision: Revision | None = None
    revisions_begun: int = 0
    published: list[Published] = []
    ci_counts_from: int = 0

    cost_by_stage: dict[str, float] = {}
    unsettled: Usage | None = None  # Of the turn under way, in case Felix is killed before it ends.
    cap_counts_from: float = 0
    unpriced_tokens: int = 0
    race_tokens: int = 0  # Those of them that entrants used.
    token_cap_counts_from: int = 0
    share_of_cap: float = 1

    @property
    def cost_usd(self) -> float:
        return round(sum(self.cost_by_stage.values()), 6)

    @property
    def own_spending(self) -> tuple[float, int]:
        """Without that of its races, which the entrants' runs hold."""
        usd = round(self.cost_usd - self.cost_by_stage.get("race", 0), 6)
        return usd, self.unpriced_tokens - self.race_tokens

    @property
    def stage(self) -> str:
        """What a card shows. Felix's own steps belong to the stage that they serve."""
        return {
            Step.PROVE_RED: Step.WRITE_TESTS,
            Step.GATHER: Step.REVISE,
            Step.PROVE_GREEN: Step.REVISE if self.revision else Step.IMPLEMENT,
            Step.REPLY: Step.PUBLISH,
        }.get(self.step, self.step).value

    @property
    def trees(self) -> set[str]:
        """Those that going on from here may need."""
        tests, work = self.tests, self.work
        named = (work and work.tree, work and work.passed, self.revision and self.revision.judged)
        return {
            tree
            for tree in (*named, tests.old_code, tests.locked_in, tests.before_writing)
            if isinstance(tree, str)
        }

    @property
    def after_review(self) -> Step:
        if self.is_entry:
            return Step.FINISHED
        return Step.LEARN if self.remarks and self.learns else Step.PUBLISH

    def block(self, kind: BlockKind, reason: str, *, resume_at: Step) -> NoReturn:
        self.go_to(resume_at)
        self.grant_attempts()
        raise Blocked(kind, reason)

    def grant_attempts(self) -> None:
        """A person's go-ahead starts every count afresh."""
        self.cycle_limit = self.cycle + CYCLES - self.cycle_begun
        self.tests.attempts = self.review_rounds = 0

    def go_to(self, step: Step) -> None:
        """In a revision, work that comes back goes to revise."""
        self.step = Step.REVISE if step is Step.IMPLEMENT and self.revision else step
        self.report, self.pauses = None, 0
        self.asked = self.cycle_begun = False
        self.reviewer = Agent()
