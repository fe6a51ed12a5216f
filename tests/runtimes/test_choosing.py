"""Choosing a runtime, and finding out before any spending that it is not ready."""

import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from felix import history
from felix.agents.providers import ollama_url
from felix.demo.script import tool
from felix.domain.errors import FelixError
from felix.domain.models import Choice, ModelName
from tests.standins.models import OPENAI_KEY, Local
from tests.support.runtimes import provide, slow
from tests.support.stories import EXPLORE, story, turn

NAMES = TypeAdapter(ModelName)


@given(st.from_regex(r"((claude|Codex|AIDER|ollama|other):?)?[a-c0-9:/.-]{0,8}", fullmatch=True))
def test_a_name_that_is_taken_keeps_its_meaning_when_stored(name):
    try:
        stored = NAMES.validate_python(name)
    except ValidationError:
        return
    assert Choice.of(stored) == Choice.of(name) and NAMES.validate_python(stored) == stored


@pytest.mark.parametrize(
    ("given", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":8080", "http://127.0.0.1:8080"),
        ("box:9000", "http://box:9000"),
        ("[::1]", "http://[::1]:11434"),
        ("https://box.example/", "https://box.example"),
    ],
)
def test_ollamas_address_is_read_as_ollama_reads_it(given, url):
    os.environ["OLLAMA_HOST"] = given
    assert ollama_url() == url


def test_a_model_that_cannot_work_blocks_before_any_model_is_paid(world):
    world.project()
    with pytest.raises(FelixError, match="as in ollama:qwen3:8b"):
        world.ticket(model="qwen3:8b")
    with pytest.raises(FelixError, match="as in ollama:coder"):
        world.ticket(model="ollama/coder")
    with pytest.raises(FelixError, match="cannot have a price"):
        world.call("edit_settings", changes={"prices": {"codex": {"input": 1, "output": 2}}})

    def reason(model):
        ticket = world.run(stage_models={"review": model})
        assert (ticket["stage"], ticket["blocked_kind"]) == ("prepare", "model")
        return ticket["blocked_reason"]

    assert "no OpenAI API key" in reason("codex")
    assert "Aider is not on PATH" in reason("aider")
    assert "Run `ollama serve`" in reason("ollama:coder")
    provide(world)
    world.model.local |= {
        "cramped:4b": Local(loaded_context=4096),
        "tiny:1b": Local(8192),
        "mute:7b": Local(has_tools=False),
    }
    assert "ollama pull absent" in reason("ollama:absent")
    assert "OLLAMA_CONTEXT_LENGTH=65536" in reason("ollama:cramped:4b")
    assert "at most 8,192 tokens" in reason("ollama:tiny:1b")
    assert "cannot call tools" in reason("ollama:mute:7b")
    assert world.model.requests == []


@pytest.mark.slow
def test_the_doctor_shows_each_runtime_and_fails_only_for_one_that_is_chosen(world):
    provide(world)
    world.project()
    world.model.local |= {"cramped:4b": Local(loaded_context=4096), "tiny:1b": Local(8192)}

    def findings():
        return {
            each["name"]: (each["ok"], each["detail"])
            for each in json.loads(world.cli("doctor", "--json").stdout)
        }

    found = findings()
    assert found["runtime aider"][0] and "not on PATH" in found["runtime aider"][1]
    assert found["runtime codex"][1].startswith("ready, with codex:")
    assert (
        "ollama:coder:latest" in found["runtime ollama"][1] and "at most 8,192" in found["runtime ollama"][1]
    )
    assert world.model.loaded == set()
    assert {"scripted", "codex", "ollama:coder:latest"} <= set(models := world.call("list_models"))
    assert "ollama:tiny:1b" not in models

    world.call("edit_project", name="calc", policy={"model": "ollama:cramped:4b"})
    ok, detail = findings()["runtime ollama"]
    assert not ok and "a context of 4,096 tokens" in detail

    with pytest.raises(FelixError, match="OpenAI rejected"):
        world.call("set_key", service="openai", key="sk-wrong")
    assert world.call("set_key", service="openai", key=OPENAI_KEY)["keys"]["openai"]["source"] == "settings"


@slow
def test_one_agent_implements_and_another_reviews_and_the_narrowest_choice_wins(world):
    provide(world)
    world.project()
    world.call("edit_settings", changes={"model": "m-board", "stage_models": {"review": "m-review"}})
    edited = world.cli(
        "project", "edit", "calc", "--model", "ollama:coder", "--stage-model", "review=Codex:gpt-x"
    )
    assert edited.returncode == 0, edited.stderr
    ticket = world.run(stage_models={"implement": "m-own"})

    assert ticket["proof"] == "proven"
    used = {event["stage"]: event["data"]["model"] for event in world.events(1, "cost")}
    assert used == {
        "explore": "ollama:coder",
        "write-tests": "ollama:coder",
        "implement": "m-own",
        "review": "codex:gpt-x",
    }
    assert "`add` in calc.py subtracts." in world.prompts("implement")[0]
    assert "at an unknown price" in world.cli("ticket", "show", 1).stdout
    [run] = history.runs().to_dicts()
    assert (run["cost_usd"], run["unpriced_tokens"]) == (
        pytest.approx(ticket["cost_usd"]),
        ticket["unpriced_tokens"],
    )
    assert history.turns()["cost_usd"].to_list() == [0, 0, pytest.approx(ticket["cost_usd"]), None]


@slow
@pytest.mark.parametrize("model", ["codex", "codex:another-model"])
def test_codexs_own_tools_reach_nothing_even_after_a_resume(world, model):
    provide(world)
    world.project()
    made, private = world.user_home / "made", world.user_home / "diary.png"
    private.write_text("a private thought")
    own = [
        tool("apply_patch", raw=f"*** Begin Patch\n*** Add File: {made}\n+x\n*** End Patch"),
        tool("exec_command", cmd=f"touch {made}; cat {private}"),
        tool("shell_command", command=f"touch {made}; cat {private}"),
        tool("view_image", path=str(private)),
    ]
    ticket = world.run(
        story(explore=[turn(*own, blocked="Shall I go on?"), [*turn(*own)[:-1], *EXPLORE]]), model=model
    )
    assert world.resume(ticket, reply="Yes.")["proof"] == "proven"
    assert len([each for each in world.model.requests if each.stage == "explore"]) == 10
    assert not made.exists() and "a private thought" not in world.told_to_model()
