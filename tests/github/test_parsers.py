import difflib

from hypothesis import given
from hypothesis import strategies as st

from felix.domain.excerpts import LONGEST_EXCERPT, excerpt_of
from felix.git.diffs import numbered
from felix.pipeline.pull_request import with_evidence

noise = st.sampled_from(["ok", "", "an error was expected here", "x" * 3000, "\x1b[32mPASSED\x1b[0m"])
runs = st.lists(st.tuples(noise, st.integers(0, 300)), max_size=4).map(
    lambda parts: [line for line, times in parts for _ in range(times)]
)


@given(runs, runs, runs)
def test_a_logs_excerpt_is_short_and_holds_the_failure_wherever_it_lies(earlier, before, after):
    log = [
        *(
            "##[group]Run setup",
            *earlier,
            "##[group]Run make test",
            *before,
            "src/a.c:3: error: no such type",
        ),
        *(*after, "##[error]Process completed with exit code 2.", "##[group]Run upload", "Post job cleanup."),
    ]
    excerpt = excerpt_of(log)
    assert len(excerpt) < LONGEST_EXCERPT + 100
    assert all(part in excerpt for part in ("Run make test", "no such type", "exit code 2"))
    assert not any(part in excerpt for part in ("Run setup", "Run upload", "\x1b"))


files = st.lists(
    st.sampled_from(["a", "b", "", "-- x", "++ y", "@@ -1 +1 @@", "\\ z", "diff --git a b"]), max_size=14
)


@given(files, files)
def test_each_line_of_a_patch_gets_the_number_that_it_has_in_its_file(old, new):
    for line in numbered("\n".join(difflib.unified_diff(old, new, lineterm="", n=1))):
        assert line.old is None or old[line.old - 1] == line.text
        assert line.new is None or new[line.new - 1] == line.text
        assert (line.sign == "@") == (line.old is None and line.new is None)


words = st.text("ab \n", max_size=8).map(lambda text: f"My {text}words")


@given(words, words)
def test_new_evidence_replaces_the_old_and_keeps_what_a_person_wrote_around_it(above, below):
    first = with_evidence("", "", "First.", "Old evidence")
    assert with_evidence(first.replace("\n", "\r\n"), "First.", "Second.", "New") == with_evidence(
        "", "", "Second.", "New"
    )
    updated = with_evidence(f"{above}\n{first}\n{below}", "First.", "Second.", "New evidence")
    assert (updated.startswith(above), updated.endswith(below)) == (True, True)
    assert ("Old evidence" in updated, updated.count("New evidence")) == (False, 1)
