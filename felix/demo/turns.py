"""The shape of the demo's turn at each stage."""

from felix.demo.script import Turn, edit, proving, read, report, shell, think, tool, write

_LOOKING_FOR_AN_ANSWER: Turn = [
    [think("Before I ask, perhaps the README says which is meant."), read("README.md")],
    [think("Or a comment does."), tool("Grep", pattern="free|threshold")],
    [think("Or the history."), shell("git log --stat")],
    [think("Or the cart rounds totals, so that exactly $50 cannot occur."), read("shop/cart.py")],
]


def exploring(path: str, symbol: str, thought: str, summary: str, blocked: str | None = None) -> Turn:
    return [
        [
            think(f"I should see how {symbol} works, and who uses it."),
            tool("Grep", pattern=symbol),
            read(path),
        ],
        [think(thought), read("tests/test_shop.py")],
        *(_LOOKING_FOR_AN_ANSWER if blocked else []),
        [report(summary, blocked=blocked)],
    ]


def writing_tests(path: str, imports: str, **tests: str) -> Turn:
    bodies = [f"def {name}():\n    " + body.replace("\n", "\n    ") for name, body in tests.items()]
    return [
        [
            think("One test for each criterion, through the public interface."),
            write(path, "\n\n\n".join([imports, *bodies]) + "\n"),
        ],
        [shell(f"python -m pytest -q --tb=line {path}")],
        [
            report(
                f"Added `{path}`, which fails for the reason in the ticket.",
                tests=proving(*(f"{path}::{name}" for name in tests)),
            )
        ],
    ]


def implementing(
    path: str, old: str, new: str, thought: str, summary: str, *, runs_tests: bool = True
) -> Turn:
    check: Turn = [[shell("python -m pytest -q --tb=line")]] if runs_tests else []
    return [[think(thought), read(path)], [edit(path, old, new)], *check, [report(summary)]]


def reviewing(path: str, title: str, description: str, note: str | None = None) -> Turn:
    findings = [{"severity": "note", "path": path, "text": note}] if note else []
    return [
        [
            think("The checks pass. I will read the change in its place, and look for what they miss."),
            read(path),
        ],
        [
            report(
                "The change meets each criterion, and nothing else is touched.",
                findings=findings,
                pr_title=title,
                pr_description=description,
            )
        ],
    ]
