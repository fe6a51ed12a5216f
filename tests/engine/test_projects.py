import os

import pytest

from felix.domain.errors import FelixError
from tests.standins.github import TOKEN, Token
from tests.support.stories import CALC, PYTEST
from tests.support.world import SLUG, git


def test_adding_a_project_detects_its_branch_and_commands_and_reports_progress(world):
    files = {
        **CALC,
        "pyproject.toml": '[project]\nname = "calc"\n[project.optional-dependencies]\ntest = []\n',
    }
    url = world.github.host(SLUG, world.checkout(files, branch="trunk"))
    world.github.private.add(SLUG)
    snapshot = world.call("snapshot")
    project = world.call("add_project", name="calc", source=f"{url}/")

    assert (project["branch"], project["github"], project["notes"]) == ("trunk", SLUG, [])
    assert project["setup"] == "uv venv -q --allow-existing && uv pip install -q -e '.[test]' pytest"
    assert [check["command"] for check in project["checks"]] == ["python -m pytest"]
    changes = world.call("watch", epoch=snapshot["epoch"], after=snapshot["number"])
    assert 100 in [change["percent"] for change in changes if change["type"] == "cloning"]
    assert TOKEN not in (world.home.workspace / "calc/repo-main/.git/config").read_text()


def test_a_ticket_branches_from_the_remote_tip_though_the_clone_is_behind(world):
    url = world.github.host(SLUG, world.checkout(branch="trunk"))
    world.call("add_project", name="calc", source=url, checks=[{"command": PYTEST}])
    world.push({"one.txt": "1"}, "trunk")
    tip = world.push({"two.txt": "2"}, "trunk")
    assert world.github.git(SLUG, "rev-parse", world.run()["branch"] + "^") == tip
    assert world.github.pulls[0]["base"] == "trunk"


def test_a_checkout_on_a_feature_branch_still_gives_its_main_branch(world):
    checkout = world.checkout()
    git(checkout, "switch", "-q", "-c", "half-done")
    assert world.call("add_project", name="calc", source=str(checkout / "tests"))["branch"] == "main"


def test_repositories_that_share_a_name_get_separate_workspaces(world):
    checkout = world.checkout()
    added = [
        world.call("add_project", name=owner, source=world.github.host(f"{owner}/calc", checkout))
        for owner in "ab"
    ]
    assert [project["directory"] for project in added] == ["calc", "calc-2"]
    with pytest.raises(FelixError, match=r"Say which project.* The projects are: a, b"):
        world.ticket()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"source": "http://127.0.0.1:9/acme/calc"}, "Could not clone .*127.0.0.1 port 9"),
        ({"source": "{github}/acme/typo"}, "Could not clone .*acme/typo.* not found"),
        ({"source": "{root}/nowhere"}, "no directory at"),
        ({"source": "{root}"}, "not a git repository"),
        ({"source": "{root}/empty"}, "The repository is empty"),
        ({"source": " "}, "needs a GitHub URL or the path"),
        ({"source": "--upload-pack=touch pwned"}, "no directory at"),
        ({"source": "http://me:hunter2@127.0.0.1:9/a/b"}, "Take the user name and password out"),
        ({"branch": "dev"}, "no branch 'dev'. Choose one of: main"),
        ({"name": " "}, "needs a name"),
        ({"github": "calc"}, "OWNER/REPO"),
        ({"checks": [{"command": "x", "dir": "../up"}]}, "inside the repository"),
        ({"setup": f"login {TOKEN}"}, "holds a key"),
    ],
)
def test_a_project_that_cannot_be_added_names_the_cause_and_leaves_nothing(world, arguments, message):
    url = world.github.host(SLUG, world.checkout())
    git(world.root, "init", "-q", "empty")
    arguments = {"name": "calc", "source": url, **arguments}
    arguments["source"] = arguments["source"].format(github=world.github.url, root=world.root)
    with pytest.raises(FelixError, match=message):
        world.call("add_project", **arguments)
    assert world.call("list_projects") == []
    assert list(world.home.workspace.glob("*")) == []


def test_a_private_repository_without_a_token_fails_instead_of_prompting(world):
    del os.environ["GITHUB_TOKEN"]
    world.github.private.add(SLUG)
    with pytest.raises(FelixError, match="asks for a login"):
        world.project()


def test_a_token_that_cannot_push_is_named_when_the_project_is_added(world):
    world.github.tokens[TOKEN] = Token(scopes=None, can_push=False)
    with pytest.raises(FelixError, match="cannot push to acme/calc"):
        world.project()


def test_the_github_repository_can_be_named_where_the_url_does_not_tell(world):
    world.github.host(SLUG, world.checkout())
    world.call(
        "add_project",
        name="calc",
        source=str(world.github.path(SLUG)),
        github=SLUG,
        checks=[{"command": PYTEST}],
    )
    assert world.run()["pr_url"].endswith("/pull/1")


def test_a_project_is_removed_only_while_it_has_no_tickets(world):
    world.project()
    world.call("add_project", name="spare", source=f"{world.github.url}/{SLUG}")
    world.ticket(project="CALC")
    with pytest.raises(FelixError, match="has 1 ticket"):
        world.call("remove_project", name="calc")
    world.call("remove_project", name="spare")
    assert [path.name for path in world.home.workspace.iterdir()] == ["calc"]
