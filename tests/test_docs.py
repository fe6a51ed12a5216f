import re
import shlex

import click
import pytest

from felix.cli.main import felix
from scripts.references import commands, pages
from tests.support.world import PROJECT_ROOT

PAGES = [PROJECT_ROOT / "README.md", *sorted(PROJECT_ROOT.glob("docs/*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def test_the_references_are_as_generated():
    stale = [page.name for page, text in pages().items() if text != page.read_text()]
    assert stale == [], "Run: .venv/bin/python scripts/references.py"


def test_every_command_and_option_says_what_it_does():
    for path, command in commands(felix, "felix"):
        assert all(
            each.help or each.hidden
            for each in (command, *command.params)
            if not isinstance(each, click.Argument)
        ), path


def test_every_variable_that_felix_reads_is_in_the_reference():
    source = "".join(path.read_text() for path in PROJECT_ROOT.glob("felix/**/*.py"))
    names = set(re.findall(r'"((?:FELIX|GITHUB|ANTHROPIC|OPENAI|OLLAMA|SKILLS)_[A-Z_]+)"', source))
    given_to_others = {
        "ANTHROPIC_API_BASE",
        "OPENAI_API_BASE",
        "ANTHROPIC_DEFAULT_HAIKU_MODEL",
        "FELIX_MESSAGE",
        "FELIX_REPORT",
    }
    reference = "".join(page.read_text() for page in PAGES)
    assert {name for name in names - given_to_others if name not in reference} == set()


@every_page
def test_every_link_leads_to_a_page_and_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@every_page
def test_every_example_is_a_command_with_options_that_it_has(page):
    known = dict(commands(felix, "felix"))
    blocks = "\n".join(re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL))
    for words in (
        shlex.split(line, comments=True) for line in re.findall(r"^felix [a-z].*", blocks, re.MULTILINE)
    ):
        command = known.get(" ".join(words[:3])) or known[" ".join(words[:2])]
        options = {
            name
            for each in command.params
            if isinstance(each, click.Option)
            for name in (*each.opts, *each.secondary_opts)
        }
        assert {word for word in words if re.match(r"--?[a-z]", word)} <= options
