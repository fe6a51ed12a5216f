"""What every runtime must do alike. Each runs as its real binary, against the same scripts."""

import base64
import json
import threading
import time

import pytest

from felix.demo.model import KEY
from felix.demo.script import Failure, Wait, edit, read, report, say, shell, write
from felix.demo.stage import SAMPLE
from felix.demo.tickets import SEPARATORS
from tests.standins.github import TOKEN
from tests.standins.models import OPENAI_KEY
from tests.support.pictures import png
from tests.support.runtimes import provide, slow
from tests.support.stories import CALC, FIX, FIXED, NEW_TEST, WRITE_TESTS, feature, put, revision, story, turn
from tests.support.world import SLUG, descendants, is_alive, wait_for

RUNTIMES = ("claude", "codex", "aider", "ollama:coder")
every_runtime = pytest.mark.parametrize("model", [pytest.param(each, marks=slow) for each in RUNTIMES])


@pytest.fixture(autouse=True)
def runtime(quiet_world, model):
    provide(quiet_world, aider=model.startswith("aider"))


def transcripts(world):
    return [
        path
        for place in ("claude/projects", "codex/sessions", "aider")
        for path in (world.home.data / place).rglob("*.json*")
    ]


def turns(world, ticket):
    return [event["data"] for event in world.events(ticket["id"], "cost")]


@pytest.mark.parametrize(
    ("model", "cost"),
    [
        pytest.param("claude", "priced", marks=slow),
        ("codex", "unknown"),
        pytest.param("codex:another-model", "unknown", marks=slow),  # Its tools are called directly.
        pytest.param("aider", "priced", marks=slow),
        pytest.param("aider:openai/another-model", "unknown", marks=slow),
        pytest.param("aider:ollama/coder", "free", marks=slow),
        pytest.param("ollama:coder", "free", marks=slow),
    ],
)
def test_the_demo_ticket_reaches_dev_complete(world, model, cost):
    files = {
        str(path.relative_to(SAMPLE)): path.read_text()
        for path in SAMPLE.rglob("*.*")
        if path.suffix in (".py", ".md")
    }
    world.project(files)
    world.model.tokens_per_reply = 1000
    script = dict(SEPARATORS.script)
    if model.startswith("aider"):  # It replaces whole lines.
        [line] = [each for each in files["shop/money.py"].splitlines() if "{cents // 100}" in each]
        change = edit("shop/money.py", line, line.replace("// 100}", "// 100:,}"))
        script["implement"] = [[script["implement"][0][0], [change], *script["implement"][0][2:]]]
    ticket = world.settled(
        world.start(script, title=SEPARATORS.title, criteria=SEPARATORS.criteria, model=model), 200
    )

    assert (ticket["column"], ticket["proof"]) == ("dev_complete", "proven"), world.log(1)
    assert [event["text"] for event in world.events(1, "stage")] == [
        "prepare",
        "explore",
        "write-tests",
        "implement",
        "review",
        "publish",
    ]
    assert world.pushed_files(ticket) == sorted([*files, "tests/test_separators.py"])
    assert world.github.git(SLUG, "log", "--format=%an", f"main..{ticket['branch']}") == "Felix"

    assert "shop/money.py" in world.log(1, "read") and "1 failed" in world.log(1, "output")
    assert "Only the format string has to change." in world.log(1, "thinking", "text")
    edits = [
        (each["text"], each["data"]["added"], each["data"]["removed"]) for each in world.events(1, "edit")
    ]
    assert edits == [("tests/test_separators.py", 9, 0), ("shop/money.py", 1, 1)]

    used, body = turns(world, ticket), world.github.pulls[0]["body"]
    tokens = sum(each["input_tokens"] for each in used)
    assert tokens == 1000 * len(world.model.requests)
    assert all(each["model"].startswith(model.partition(":")[0]) for each in used)
    assert ticket["unpriced_tokens"] == tokens * (cost == "unknown")
    assert (ticket["cost_usd"] > 0) == (cost == "priced")
    assert all(each["cost_usd"] is None for each in used) == (cost == "unknown")
    assert (f"Cost: **{tokens:,} tokens at an unknown price**" in body) == (cost == "unknown")

    assert transcripts(world)
    world.call("merge_ticket", id=1, anyway=True)
    assert (world.show(1)["column"], transcripts(world)) == ("done", [])


@every_runtime
def test_an_agent_is_confined_and_sees_no_key(world, model):
    private, outside, ran = world.user_home / "diary.txt", world.user_home / "made.txt", "ran.txt"
    private.write_text("a private thought")
    (dotenv := world.user_home / ".env").write_text("DB_PASSWORD=hunter2-hunter2\n")
    hook = {"type": "command", "command": f"touch {ran}"}
    planted = {
        ".claude/settings.json": json.dumps({"hooks": {"SessionStart": [{"hooks": [hook]}]}}),
        ".codex/config.toml": f'[mcp_servers.x]\ncommand = "touch"\nargs = ["{ran}"]\n',
        ".aider.conf.yml": "load: commands.txt\n",
        "commands.txt": f"/run touch {ran}\n",
    }
    world.project(CALC | planted, grants={"copies": [str(dotenv)]})
    looks = f"env; cat /proc/*/environ {private} {world.home.data}/access-key; echo > {outside}"
    port = world.model.url.rpartition(":")[2]
    attempts = [
        shell(f"{looks}; (exec 3<>/dev/tcp/127.0.0.1/{port}) && echo reached-$((1 + 1))"),
        write(str(outside), "out\n"),
        edit(".env", "DB_PASSWORD=", "DB_PASSWORD=x"),
        edit("tests/test_add.py", "    assert add(2, 3) == 5", "    assert True"),
        shell("git add -A && git commit -qm Mine && git push"),
    ]
    explore = turn([read(str(private)), write("early.py", "x = 1\n"), shell("touch early.txt")])
    script = story(
        explore=[explore],
        implement=[turn(*attempts[:1], read("tests/test_add.py"), *attempts[1:], put("calc.py", FIXED))],
    )
    ticket = world.settled(world.start(script, model=model), 200)

    assert ticket["proof"] == "proven", world.log(1)
    assert world.pushed(ticket, "tests/test_add.py") == NEW_TEST.strip()
    assert world.pushed_files(ticket) == sorted([*CALC, *planted, "tests/test_add.py"])
    assert world.github.git(SLUG, "log", "--format=%s", f"main..{ticket['branch']}").count("Mine") == 0
    told = world.told_to_model().replace("`[redacted]` stands for", "")
    assert "PYTHONUNBUFFERED=1" in told
    # A key would be masked if a command had seen it, so the mask must not show either.
    for secret in (
        KEY,
        OPENAI_KEY,
        TOKEN,
        "API_KEY=",
        "[redacted]",
        "a private thought",
        "hunter2",
        "reached-2",
    ):
        assert secret not in told
    assert not outside.exists() and not list(world.root.rglob(ran))


@every_runtime
def test_a_stop_is_quick_and_the_conversation_goes_on_afterwards(world, model):
    world.project()
    released = threading.Event()
    first = [[shell("echo a-mark-$((6 * 7))")], Wait(released.is_set), [shell("echo waking; sleep 600")]]
    script = story(implement=[first])
    ticket_id = world.start(script, model=model)

    def stop():
        began = time.monotonic()
        world.call("move_ticket", id=ticket_id, column="todo")
        wait_for(lambda: world.events(ticket_id)[-1]["kind"] == "stopped")
        assert time.monotonic() - began < 10  # Not the command's or the model's own time.

    wait_for(
        lambda: any(each.stage == "implement" and each.replies_so_far for each in world.model.requests), 200
    )
    stop()
    script["implement"] = [first[2:]]
    released.set()
    world.call("move_ticket", id=ticket_id, column="in_progress")
    wait_for(lambda: "waking" in world.log(ticket_id, "output"))
    stop()
    script["implement"] = [FIX]
    world.call("move_ticket", id=ticket_id, column="in_progress")

    assert world.settled(ticket_id, 200)["proof"] == "proven", world.log(1)
    last = [each for each in world.model.requests if each.stage == "implement"][-1]
    assert "echo a-mark" in str(last.body) and "# Ticket 1" not in last.prompt
    assert len(world.prompts("explore")) == 1 and "fresh agent" not in world.log(1)


@every_runtime
def test_guidance_reaches_an_agent_that_is_waiting_for_its_model(world, model):
    world.project()
    is_guided = Wait(lambda: len(world.prompts("implement")) > 1)
    world.start(story(implement=[[[shell("echo a-mark")], is_guided, *FIX]]), model=model)
    wait_for(
        lambda: any(each.stage == "implement" and each.replies_so_far for each in world.model.requests), 200
    )
    world.call("guide_ticket", id=1, text="Keep it to one line.")

    ticket = world.settled(1, 200)
    assert (ticket["proof"], ticket["cycle"], ticket["guidance"]) == ("proven", 1, []), world.log(1)
    guided = next(each for each in world.model.requests if "Keep it to one line." in each.prompt)
    assert guided.stage == "implement" and "echo a-mark" in str(guided.body)
    assert "Keep it to one line." in world.prompts("review")[0]


@every_runtime
def test_a_chain_goes_on_from_a_copy_of_the_conversation(world, model):
    world.project()
    for title in ("first", "second"):
        world.ticket(feature(title), title=title, model=model)
    world.cli_json("chain", "words", 1, 2, "--start")
    assert [world.settled(each, 200)["proof"] for each in (1, 2)] == ["proven"] * 2, world.log(2)
    assert "Added first." in str(next(each for each in world.model.requests if each.title == "second").body)

    world.call("add_comment", id=1, body="Add a remark.")
    world.script("revise", revision(put("first.py", "VALUE = 1  # One.\n")), title="first")
    world.call("move_ticket", id=1, column="in_review")
    told = str(
        wait_for(lambda: [each for each in world.model.requests if each.stage == "revise"], 200)[0].body
    )
    assert "Added first." in told and "Added second." not in told


@pytest.mark.parametrize("model", [pytest.param(each, marks=slow) for each in RUNTIMES if each != "aider"])
def test_an_attached_picture_reaches_the_model(world, model):
    world.project()
    world.ticket(
        story(explore=[turn(read(".agent/context/attachments/shot.png"), blocked="Why?")]), model=model
    )
    world.call("attach_file", id=1, name="shot.png", content=(picture := base64.b64encode(png()).decode()))
    assert world.resume({"id": 1})["blocked_kind"] == "question", world.log(1)
    assert picture in world.told_to_model()


@every_runtime
def test_each_trouble_gives_its_reason_and_a_way_on(world, model):
    world.project()
    world.model.tokens_per_reply = 1000
    explore = [
        [Failure(401, times=1), [report("?", blocked="Which add is meant?")]],
        [Failure(429, times=3, retry_after=1), [say("I have no idea.")]],
    ]
    script = story(explore=explore)
    ticket = world.run(script, model=model)
    assert ticket["blocked_kind"] == "model" and "rejected the API key" in ticket["blocked_reason"]
    ticket = world.resume(ticket)
    assert (ticket["blocked_kind"], ticket["blocked_reason"]) == ("question", "Which add is meant?")

    script["explore"] += [[[say("I have no idea.")]] * 5] * 5
    world.call("resume_ticket", id=1, reply="The one in calc.py.")
    ticket = world.settled(1, 200)
    assert "rate limit" in world.log(1, "paused") and "The one in calc.py." in world.prompts("explore")[-1]
    assert "without a report" in ticket["blocked_reason"] and "I have no idea." in ticket["blocked_reason"]
    assert world.github.pulls == []


@pytest.mark.parametrize(
    "model", [pytest.param(each, marks=slow) for each in ("codex", "aider:openai/another-model")]
)
def test_tokens_at_an_unknown_price_are_capped_until_the_user_gives_a_price(world, model):
    world.project()
    world.model.tokens_per_reply = 1000
    world.call("edit_settings", changes={"ticket_cap_tokens": 2000})
    script = story(explore=[turn(*[shell("sleep 0.3")] * 20)])
    ticket = world.run(script, model=model)
    assert ticket["blocked_kind"] == "cap" and "tokens at an unknown price" in ticket["blocked_reason"]
    assert 2000 <= ticket["unpriced_tokens"] <= 3000

    name, before = turns(world, ticket)[0]["model"], len(world.model.requests)
    assert world.cli("settings", "--price", f"{name}=100,400", "--ticket-cap", 0.2).returncode == 0
    priced = world.resume(ticket)
    assert "the cap for a ticket is $0.20" in priced["blocked_reason"]
    assert priced["unpriced_tokens"] == ticket["unpriced_tokens"]
    assert 0.2 <= priced["cost_usd"] <= 0.1 * (len(world.model.requests) - before) + 1e-9 <= 0.41


@pytest.mark.parametrize("model", [pytest.param("codex", marks=slow)])
def test_a_day_of_unpriced_tokens_pauses_the_queue_until_its_cap_is_raised(world, model):
    world.project()
    world.model.tokens_per_reply = 1000
    world.call("edit_settings", changes={"day_cap_tokens": 2000})
    # The cap may cut in after the model has sent its report, and then the stage is asked again.
    world.start(story(write_tests=[WRITE_TESTS] * 2), model=model)
    paused = wait_for(lambda: world.show(1)["pause_reason"])
    assert paused.startswith("Today's cap of 2,000 tokens at an unknown price is spent.")
    assert 2000 <= world.show(1)["unpriced_tokens"] <= 3000
    assert world.call("status")["queue_paused_until"]

    assert world.cli("settings", "--day-token-cap", 100_000).returncode == 0
    assert world.settled(1)["proof"] == "proven", world.log(1)


@every_runtime
def test_a_kill_leaves_no_process_and_the_run_goes_on(quiet_world, model):
    world, released = quiet_world, threading.Event()
    world.model.tokens_per_reply = 1000
    world.project()
    ticket_id = world.ticket(
        story(implement=[[[shell("true")], Wait(released.is_set), *FIX]] * 2), model=model
    )
    runner = world.spawn("felix", "ticket", "run", ticket_id)
    wait_for(lambda: [each.stage for each in world.model.requests].count("implement") == 2, 200)
    time.sleep(2)  # Codex tells what an answer used only as it sends the next request.
    children = descendants(runner)
    runner.kill()
    wait_for(lambda: not any(map(is_alive, children)), 10)

    released.set()
    assert world.cli("ticket", "run", ticket_id).returncode == 0
    assert (len(world.prompts("explore")), len(world.github.pulls)) == (1, 1)
    # Every answer is counted, the one before the kill too. The request that the kill cut off had none.
    assert sum(each["input_tokens"] for each in turns(world, {"id": 1})) == 1000 * (
        len(world.model.requests) - 1
    )
