"""One run of Aider's CLI: a message goes in, files are edited, and the model's answers come out."""

import json
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from felix.agents.aider.gateway import Answer, Gateway, Service
from felix.agents.aider.replies import Reply
from felix.agents.aider.transcript import Transcript, files_added
from felix.agents.runtime import BudgetSpent, Program, Workplace
from felix.domain.models import Choice
from felix.domain.spending import Usage
from felix.domain.stops import Blocked, BlockKind, Stop
from felix.domain.text import last_lines
from felix.sandbox.sandbox import Limits

MOST_REQUESTS = 8  # Aider itself asks again at most three times.
# A repository's own could run commands, or change the model.
SETTINGS_FILES = (".aider.conf.yml", ".aider.model.settings.yml", ".aider.model.metadata.json")
OPTIONS = (
    *("--yes-always", "--no-stream", "--no-pretty", "--no-fancy-input", "--restore-chat-history"),
    *("--no-auto-commits", "--no-dirty-commits", "--no-gitignore", "--no-auto-lint", "--no-auto-test"),
    *("--no-suggest-shell-commands", "--no-detect-urls", "--disable-playwright", "--cache-prompts"),
    *("--no-check-update", "--no-show-release-notes", "--no-show-model-warnings", "--no-analytics"),
    *("--no-notifications", "--load="),
    "--max-chat-history-tokens=100000",  # By default, the ticket itself would soon be summarised away.
)
ANTHROPIC_PATH, OPENAI_PATH = "/anthropic/v1/messages", "/openai/chat/completions"
FAILED_EDIT = ("The LLM did not conform to the edit format", "Unable to write file", "Unable to create")


@dataclass(frozen=True)
class Installation:
    program: Path
    model: str | None  # As Aider names it.
    services: Mapping[str, Service]
    is_free: bool


@dataclass(frozen=True)
class Round:
    answers: list[Answer]
    usage: Usage
    added: list[str]  # The files that Aider showed to the model.
    edited: list[str]
    complaint: str | None  # Aider's, about an edit that it could not make.
    stop: Stop | None


def run_round(
    aider: Installation,
    workplace: Workplace,
    limits: Limits,
    transcript: Transcript,
    texts: Mapping[str, str],
    spent: Usage,
) -> Round:
    """`texts` holds the message and the instructions."""
    assert workplace.host is not None
    scratch = workplace.host.scratch
    history = transcript.as_chat_history()
    scratch.mkdir(exist_ok=True)
    for name, text in {**texts, "history.md": history, "events.jsonl": ""}.items():
        (scratch / name).unlink(missing_ok=True)
        (scratch / name).write_text(text, encoding="utf-8")

    def used() -> Usage:
        return _usage(aider, workplace, gateway.answers, scratch)

    def admit() -> bool:
        """Aider asks again whenever a reply names a file, even a reply that is waiting for Felix."""
        answers = gateway.answers
        if len(answers) >= MOST_REQUESTS or (answers and Reply.parse(answers[-1].text).is_for_felix):
            return False
        gateway.stop = BudgetSpent() if workplace.budget.is_spent_by(spent + used()) else None
        return gateway.stop is None

    def is_over() -> bool:
        gateway.stop = gateway.stop or workplace.why_interrupt(None)
        # Once Aider has logged its exit, its Python would take half a second more to end.
        is_done = bool(gateway.answers and _logged(scratch, "exit"))
        return is_done or gateway.is_closed or gateway.stop is not None

    with closing(Gateway(aider.services, workplace, admit)) as gateway:
        ran = workplace.host.run(_program(aider, workplace, limits, transcript, gateway, is_over), limits)
        answers, stop = list(gateway.answers), gateway.stop
    if not answers and not stop:
        stop = Blocked(BlockKind.MODEL, f"Aider ended without asking the model:\n{last_lines(ran.output)}")
    said = (scratch / "history.md").read_text(encoding="utf-8", errors="replace").removeprefix(history)
    last = said.rpartition("\n> Tokens: ")[2].partition("\n")[2].strip()
    was_ignored = answers and not stop and not ran.edited and Reply.parse(answers[-1].text).has_edits
    has_failed = was_ignored or any(words in last for words in FAILED_EDIT)
    complaint = f"Not all of your edits were made.\n\n{last}" if has_failed else None
    return Round(answers, used(), files_added(said), ran.edited, complaint, stop)


def _program(
    aider: Installation,
    workplace: Workplace,
    limits: Limits,
    transcript: Transcript,
    gateway: Gateway,
    is_over: Callable[[], bool],
) -> Program:
    assert workplace.host is not None
    scratch, address = workplace.host.scratch, f"http://127.0.0.1:{gateway.port}"
    keys = {"ANTHROPIC_API_KEY": ANTHROPIC_PATH, "OPENAI_API_KEY": OPENAI_PATH}
    return Program(
        argv=[
            *(str(aider.program), *OPTIONS),
            *([f"--model={aider.model}"] if aider.model else []),
            f"--edit-format={'ask' if limits.read_only else 'diff'}",
            f"--message-file={scratch / 'message.md'}",
            f"--read={scratch / 'instructions.md'}",
            f"--chat-history-file={scratch / 'history.md'}",
            f"--input-history-file={scratch / 'inputs'}",
            f"--analytics-log={scratch / 'events.jsonl'}",
            *(f"--file={path}" for path in transcript.files if (workplace.worktree / path).is_file()),
        ],
        env={
            **{name: gateway.token for name, path in keys.items() if path in aider.services},
            "ANTHROPIC_API_BASE": f"{address}/anthropic",
            "OPENAI_API_BASE": f"{address}/openai",
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
            "NO_PROXY": "127.0.0.1",
        },
        port=gateway.port,
        hidden=(".env", *workplace.unreadable),
        blanked=SETTINGS_FILES,
        is_over=is_over,
    )


def _logged(scratch: Path, kind: str) -> list[dict[str, Any]]:
    events = map(json.loads, (scratch / "events.jsonl").read_text().split("\n")[:-1])
    return [each["properties"] for each in events if each["event"] == kind]


def _usage(aider: Installation, workplace: Workplace, answers: list[Answer], scratch: Path) -> Usage:
    """The service counts the tokens. The cost is Aider's, which gives 0 where it has no price."""
    if not answers:
        return Usage()
    costs = [each["cost"] for each in _logged(scratch, "message_send")]
    is_known = len(costs) == len(answers) and all(costs)
    total = sum((answer.usage for answer in answers), Usage())
    name = str(Choice("aider", workplace.model or total.model))
    cost = 0 if aider.is_free else sum(costs) if is_known else None
    return workplace.budget.priced(replace(total, model=name, cost_usd=cost))
