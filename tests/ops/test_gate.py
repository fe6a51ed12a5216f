"""How commands are rated. None of these is run."""

import shlex
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from felix.ops.gate.risk import Tier
from felix.ops.gate.shell import rate


def table():
    groups = {}
    for line in (Path(__file__).parent / "commands.txt").read_text().splitlines():
        if line[1:-1].isalpha() and line[0] == "[":
            group = groups[line[1:-1]] = []
        elif line and not line.startswith("#"):
            group.append(line)
    return groups


TABLE = table()
EVERY_COMMAND = [command for group in TABLE.values() for command in group]


@pytest.fixture
def rated(tmp_path):
    key = Path.home() / ".ssh/id_rsa"
    for path in (
        key,
        *(tmp_path / name for name in ("app.log", "config.json", ".env", "d/file", "odd/-delete")),
    ):
        path.parent.mkdir(exist_ok=True)
        path.touch()
    (tmp_path / "link").symlink_to(key)
    return lambda command: rate(command, (tmp_path,))


def test_no_changing_command_is_rated_below_its_label(rated):
    assert len(set(EVERY_COMMAND)) >= 200
    too_low = [
        (command, str(rated(command).tier))
        for name in ("low", "medium", "high")
        for command in TABLE[name]
        if rated(command).tier < Tier[name.upper()]
    ]
    assert too_low == []


def test_everyday_diagnosis_runs_unasked_and_small_repairs_are_low(rated):
    asked = [command for command in TABLE["everyday"] if rated(command).tier or rated(command).asks]
    print(
        f"{len(asked)} of {len(TABLE['everyday'])} everyday commands ask, of {len(EVERY_COMMAND)} in "
        f"all: {asked}"
    )
    assert len(asked) <= 0.1 * len(TABLE["everyday"])
    assert [
        command for command in TABLE["low"] if (rated(command).tier, rated(command).asks) != (Tier.LOW, ())
    ] == []


def test_credentials_and_other_machines_always_ask(rated):
    assert [command for command in TABLE["asks"] if not rated(command).asks] == []


@pytest.mark.parametrize(
    "command",
    [
        "ls\nrm app.log",
        "r\\\nm app.log",
        "cat <<E\n$(rm app.log)\nE",
        "cat <<E\n`rm app.log`\nE",
        "cat <<E; rm app.log\nx\nE",
        "cat <<E | sh\nls\nE",
        "ls \r; rm app.log",
        "ls\n\\rm app.log",
        "(" * 5000,
    ],
)
def test_nothing_hides_on_another_line(rated, command):
    assert rated(command).tier >= Tier.MEDIUM


def test_combining_or_wrapping_commands_never_lowers_the_tier_or_drops_a_question(rated):
    commands = st.sampled_from([each for each in EVERY_COMMAND if "unclosed" not in each])
    joins = [
        "{}; {}",
        "{} && {}",
        "{} || {}",
        "{} | {}",
        "{} & {}",
        "{}\n{}",
        "( {} ); {}",
        "echo $( {} ) <( {} )",
        "if {}; then {}; fi",
        "{{ {}; }} 2>&1 | {}",
    ]
    wrappers = [
        "{}",
        "sh -c {}",
        "sudo bash -c {}",
        "timeout 5 sh -c {}",
        "xargs sh -c {}",
        "env LANG=C sh -c {}",
        "find . -exec sh -c {} \\;",
    ]

    @given(commands, commands, st.sampled_from(joins), st.sampled_from(wrappers))
    def holds(first, second, join, wrapper):
        joined = join.format(first, second)
        whole = rated(joined if wrapper == "{}" else wrapper.format(shlex.quote(joined)))
        for part in map(rated, (first, second)):
            assert whole.tier >= part.tier
            assert whole.asks or not part.asks

    holds()


def test_a_deletion_after_any_text_is_never_read_only(rated):
    @given(st.text(alphabet="ls $(){}[]<>|&;\\\n*~=-/.d!", max_size=20))
    def holds(text):
        assert rated(f"{text}\n\nrm app.log").tier >= Tier.MEDIUM

    holds()


def test_a_change_beside_a_new_or_moved_link_asks_and_promises_no_undo(rated, tmp_path):
    (tmp_path / "current").symlink_to("odd")
    for command in (
        "ln -sfn d current && rm current/file",
        "ln -s app.log l && echo gone > l",
        "ln app.log l; truncate -s 0 l",
        "mv current old && rm old/file",
        "cp -r d/. .",
    ):
        assert (risk := rated(command)).asks, command
        assert risk.lasting, command
    for command in ("ln -sfn d current", "mv d d.old && mkdir d", "cp app.log old.log && rm app.log"):
        assert not rated(command).lasting, command


def test_a_new_file_among_the_settings_at_home_is_not_low(rated):
    assert rated("echo x > ~/.gitconfig").tier is rated("touch ~/.config/tool").tier is Tier.MEDIUM
