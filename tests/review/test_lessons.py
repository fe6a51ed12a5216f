"""What a reviewer says once reaches later tickets."""

import pytest

from felix.demo.script import Failure
from felix.domain.errors import FelixError
from tests.support.stories import EXPLORE, commented, revision, story, turn


def teaching(*lessons):
    return turn(lessons=list(lessons))


@pytest.mark.slow
def test_comments_and_replies_become_lessons_that_later_tickets_and_their_reviews_get(world):
    world.project()
    old = world.call("add_lesson", text="Write no docstrings.", pinned=True)
    known = world.call("add_lesson", text="Keep functions pure.")
    world.call("add_lesson", text="Quote every YAML string.", topics="yaml workflow")
    script = story(explore=[turn(blocked="Integers or floats?"), EXPLORE])
    script["learn"] = [
        teaching({"text": "Money is whole cents.", "sources": [1], "topics": "price calc.py"}),
        teaching(
            {"text": "Give each function a docstring.", "sources": [1], "replaces": [old["id"]]},
            {"text": "No side effects.", "sources": [2], "same_as": known["id"]},
            {"text": "Invented by the model.", "sources": [7]},
        ),
    ]
    world.resume(world.run(script), reply="Always whole cents.")
    assert all(part in world.prompts("learn")[0] for part in ("Integers or floats?", "Always whole cents."))
    talk = world.github.talk()
    threads = [talk.inline("We document every function now."), talk.inline("No side effects, please.")]
    world.revise(revision(commented("Doc."), replies={each["number"]: "Done." for each in threads}))

    lessons = {each["text"]: each for each in world.call("list_lessons")}
    assert len(lessons) == 4
    assert lessons["Give each function a docstring."]["pinned"]
    assert lessons["Give each function a docstring."]["sources"] == [
        {
            "author": "rita",
            "quote": "We document every function now.",
            "ticket_id": 1,
            "url": threads[0]["said"][0]["url"],
        }
    ]
    assert [each["author"] for each in lessons["Keep functions pure."]["sources"]] == ["you", "rita"]

    ticket = world.run(title="Later")
    first, second, review = (world.prompts(stage)[-1] for stage in ("explore", "write-tests", "review"))
    assert ("Give each function a docstring." in first, "whole cents" in first) == (True, False)
    # Explore has named calc.py by now.
    assert ("docstring" in second, "Money is whole cents." in second) == (False, True)
    assert all(text in review for text in ("Give each function a docstring.", "Money is whole cents."))
    assert not any(text in first + second + review for text in ("no docstrings", "YAML"))
    assert len(ticket["lessons"]) == 3
    assert "Money is whole cents." in world.log(2, "lessons")


@pytest.mark.slow
def test_a_failure_to_learn_holds_nothing_up_and_is_made_good_next_time(world):
    world.project()
    script = story()
    script["learn"] = [
        [failure := Failure(400, times=99), *teaching({"text": "Comment well.", "sources": [1, 2]})]
    ]
    world.run(script)
    for request in ("Add a comment.", "A better one."):
        world.script("revise", revision(commented(request)))
        assert world.resume({"id": 1}, reply=request)["proof"] == "proven"
        failure.times = 0
    [lesson] = world.call("list_lessons")
    assert [each["quote"] for each in lesson["sources"]] == ["Add a comment.", "A better one."]


def test_the_user_adds_edits_pins_deletes_and_exports_lessons(quiet_world):
    world = quiet_world
    world.project()
    first = world.cli_json("lesson", "add", "Use  pathlib.\n", "--topics", "files")
    world.cli_json("lesson", "edit", first["id"], "--text", "Use pathlib, not os.path.", "--pin")
    second = world.call("add_lesson", text="Gone soon.")
    world.cli_json("lesson", "delete", second["id"])
    assert world.call("add_lesson", text="Log in English.")["id"] > second["id"]
    assert world.cli("lesson", "export").stdout == (
        "## Lessons from review\n\n- Use pathlib, not os.path. (Applies to: files)\n- Log in English.\n"
    )
    for text, error in (
        ("log in english", "says this already"),
        (" ", "from 1 to 500"),
        ("x" * 501, "has 501"),
    ):
        with pytest.raises(FelixError, match=error):
            world.call("add_lesson", text=text)
    with pytest.raises(FelixError, match="Unpin or shorten"):
        for number in range(9):
            world.call("add_lesson", text=str(number) * 500, pinned=True)
