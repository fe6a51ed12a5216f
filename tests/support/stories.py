"""A tiny repository with a bug, and the model's usual turns for fixing it."""

from felix.demo.script import proving, report, shell, write

BUGGY = "def add(a, b):\n    return a - b\n\n\ndef double(a):\n    return a * 2\n"
FIXED = BUGGY.replace("a - b", "a + b")
CALC = {
    "calc.py": BUGGY,
    "tests/test_calc.py": "from calc import double\n\n\ndef test_double():\n    assert double(2) == 4\n",
}
NEW_TEST = "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n"
NAMED = "tests/test_add.py::test_add"
# Loading the plugins that are installed for Felix's own tests would be most of each run's time.
PYTEST = "python -m pytest -q --disable-plugin-autoload"


def turn(*calls, summary="Done.", **fields):
    """Each call in a reply of its own, then the report."""
    return [*([call] if isinstance(call, dict) else call for call in calls), [report(summary, **fields)]]


def put(path, text):
    """Write a file through the shell, which needs no earlier read."""
    return shell(f"mkdir -p \"$(dirname '{path}')\" && cat > '{path}' <<'END'\n{text}END")


EXPLORE = turn(summary="`add` in calc.py subtracts.")
WRITE_TESTS = turn(write("tests/test_add.py", NEW_TEST), tests=proving(NAMED))
FIX = turn(put("calc.py", FIXED), summary="`add` adds.")
IDLE = turn(summary="All tests pass.")
NOTHING_LEARNED = turn(summary="Nothing lasting.")
APPROVE = turn(summary="Looks right.", pr_title="Make add add", pr_description="`add` returns the sum.")


def revision(*calls, replies=None, **fields):
    answers = [{"comment_id": key, "text": text} for key, text in (replies or {}).items()]
    return turn(*calls, replies=answers, **{"summary": "Revised.", **fields})


def commented(note):
    return put("calc.py", f"{FIXED}\n\n# {note}\n")


def story(explore=(EXPLORE,), write_tests=(WRITE_TESTS,), implement=(FIX,), review=(APPROVE,) * 5):
    turns = {"explore": explore, "write-tests": write_tests, "implement": implement, "review": review}
    return {stage: list(each) for stage, each in turns.items()} | {"learn": [NOTHING_LEARNED] * 5}


def feature(name, code="", also=()):
    """A ticket that adds a module of its own, with a test that needs it."""
    test = f"def test_{name}():\n    import {name}\n"
    return story(
        write_tests=[
            turn(put(f"tests/test_{name}.py", test), tests=proving(f"tests/test_{name}.py::test_{name}"))
        ]
        * 3,
        implement=[turn(put(f"{name}.py", code or "VALUE = 1\n"), *also, summary=f"Added {name}.")] * 3,
        explore=[EXPLORE] * 3,
    )


def proposed(title, *after, **fields):
    return {"title": title, "criteria": [f"{title} can be imported"], "after": list(after), **fields}


def racing(world, implement, *, start=True, **fields):
    """A ticket that races the models, each with its own turns at implement."""
    for model, turns in implement.items():
        world.model.scripts[f"Fix add, by {model.rpartition(':')[2]}"] = {"implement": turns}
    return (world.start if start else world.ticket)(race=list(implement), **fields)
