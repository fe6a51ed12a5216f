"""An ops run's prompts and its report, from Markdown templates."""

from pathlib import Path

from felix.domain.text import count
from felix.ops.record import Record
from felix.pipeline.templates import renderer

render = renderer(Path(__file__).parent / "prompts")


def headline(record: Record) -> str:
    worse = " It also broke something that worked." if record.made_worse else ""
    stopped = f" It stopped early. {record.stopped_because}" if record.stopped_because else ""
    verdict = record.verdict or ("none reached" if record.ended_at or stopped else "under way")
    undone = sum(step.status == "undone" for step in record.ledger)
    since = f" Undone since: {undone} of {count(len(record.ledger), 'step')}." if undone else ""
    return f"{verdict.capitalize()}.{worse}{stopped}{since}"


def report_text(record: Record, *, whole: bool = True) -> str:
    return render("report", record=record, headline=headline(record), whole=whole)
