import shutil
import subprocess

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from felix.domain.errors import FelixError
from felix.git.names import branch_name, directory_name
from felix.git.remotes import parse_remote, token_settings


@given(st.text(max_size=300))
@example("Исправить вход")
@example("🔥🔥")
@example("--help")
@example("a..b.lock")
@example("x" * 300)
def test_any_title_gives_a_valid_branch_of_its_own(title):
    branch = branch_name(7, title)
    assert subprocess.run(["git", "check-ref-format", f"refs/heads/{branch}"], check=False).returncode == 0
    assert branch.startswith("felix/7-")
    assert len(branch) < 60
    assert branch_name(7, title, taken={branch}) != branch


@given(st.text())
@example("..")
def test_any_repository_name_gives_one_plain_directory(name):
    directory = directory_name(name, taken=())
    assert directory and "/" not in directory and directory[0] not in ".-"


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/o/r",
        "https://github.com/o/r/",
        "https://github.com/o/r.git",
        "https://www.github.com/o/r/tree/main",
        "https://GitHub.com/o/r/pull/3?w=1",
        " github.com/o/r ",
        "git@github.com:o/r.git",
        "ssh://git@github.com/o/r.git",
        "https://git.corp.example/o/r/tree/main",
        "git@git.corp.example:o/r.git",
    ],
)
def test_each_spelling_names_the_same_repository(url):
    remote = parse_remote(url, "git.corp.example")
    assert (remote.github, remote.name) == ("o/r", "r")
    assert remote.url.endswith("o/r.git")


def test_a_link_to_a_branch_names_it():
    assert parse_remote("https://github.com/o/r/tree/release/2.0", "github.com").branch == "release/2.0"


def test_another_host_is_not_github_and_is_never_offered_the_token():
    remote = parse_remote("https://elsewhere.example/group/team/r.git", "github.com")
    assert (remote.github, remote.url) == (None, "https://elsewhere.example/group/team/r.git")
    for url in (
        remote.url,
        "https://github.com.elsewhere.example/o/r",
        "https://github.com@elsewhere.example/o/r",
    ):
        assert token_settings(url, "token", "github.com") == {}


@given(
    st.sampled_from(["https://", "https://u:secret@", "https://github.com/", "http://["]),
    st.text(max_size=40),
)
def test_any_address_is_understood_or_refused_and_never_keeps_a_password(start, rest):
    try:
        remote = parse_remote(start + rest, "github.com")
    except FelixError as error:
        assert "secret" not in str(error)
    else:
        assert "secret" not in remote.url
        assert remote.name


@pytest.mark.skipif(not shutil.which("ssh"), reason="It is ssh that knows its aliases.")
def test_an_ssh_alias_names_the_same_repository(tmp_path, monkeypatch):
    # ssh finds its configuration through the account, not through HOME.
    (tmp_path / "config").write_text("Host work\n  HostName github.com\n")
    (tmp_path / "ssh").write_text(f'#!/bin/sh\nexec {shutil.which("ssh")} -F {tmp_path}/config "$@"\n')
    (tmp_path / "ssh").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    remote = parse_remote("git@work:o/r.git", "github.com")
    assert (remote.github, remote.url) == ("o/r", "git@work:o/r.git")
