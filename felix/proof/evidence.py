"""What Felix saw, arranged for a reviewer."""

from collections.abc import Sequence

from pydantic import BaseModel

from felix.domain.columns import Kind
from felix.domain.reports import CriterionTests, Retired
from felix.domain.tickets import Proof
from felix.proof.red import Red, named_cases
from felix.proof.results import CheckResult, Outcome, overall


class Row(BaseModel):
    number: int
    criterion: str
    test: str | None = None
    before: Outcome | None = None
    after: Outcome | None = None
    note: str | None = None


class CheckSummary(BaseModel):
    label: str
    before: str
    after: str


class Evidence(BaseModel):
    proof: Proof
    headline: str
    rows: list[Row] = []
    checks: list[CheckSummary] = []
    failing_on_base: list[str] = []
    flaky: list[str] = []
    retired: list[Retired] = []
    other_test_changes: list[str] = []
    disclosures: list[str] = []


def criterion_rows(
    goals: Sequence[str], claims: Sequence[CriterionTests], red: Red, results: Sequence[CheckResult]
) -> list[Row]:
    rows = []
    for number, goal in enumerate(goals, start=1):
        own = [claim for claim in claims if claim.criterion == number]
        names = dict.fromkeys(name for claim in own for name in claim.tests if name in red.before)
        rows += [_row(number, goal, name, red, results) for name in names]
        if not names:
            reason = next((claim.untestable for claim in own if claim.untestable), None)
            rows.append(Row(number=number, criterion=goal, note=reason))
    return rows


def _row(number: int, goal: str, name: str, red: Red, results: Sequence[CheckResult]) -> Row:
    row = Row(number=number, criterion=goal, test=name, before=red.before[name])
    if name in red.by_exit_status:
        row.after = (
            Outcome.PASSED if all(each.ok for each in results if not each.per_test) else Outcome.FAILED
        )
        row.note = "judged by the command's exit status"
    else:
        row.after = overall(named_cases(name, results).values())
    return row


def assess(kind: Kind, rows: Sequence[Row], *, green: bool, tests_ran: bool) -> Evidence:
    criteria = {row.number for row in rows}
    tested = {row.number for row in rows if row.test}
    if not green:
        proof, headline = Proof.UNPROVEN, "Not proven by tests: the checks do not pass."
    elif not tests_ran:
        proof, headline = Proof.UNPROVEN, "Not proven by tests: no test command covers this change."
    elif kind is Kind.REFACTOR:
        proof, headline = Proof.PRESERVED, "A refactor: the tests that passed before still pass."
    elif not tested:
        proof = Proof.UNPROVEN
        headline = "Not proven by tests: none was added, and those that passed still pass."
    elif tested < criteria:
        proof = Proof.PARTLY
        headline = f"Partly proven: {len(criteria - tested)} of {len(criteria)} criteria not proven by tests."
    elif any(row.test and row.note for row in rows):
        proof = Proof.BY_STATUS
        headline = (
            "Proven by exit status: the test command failed on the old code and passes on the new. "
            "It does not say which tests ran."
        )
    else:
        proof, headline = Proof.PROVEN, "Proven: Felix ran these tests on the old code and on the new."
    return Evidence(proof=proof, headline=headline, rows=list(rows) if kind is Kind.CHANGE else [])
