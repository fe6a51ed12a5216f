"""The commands and the report that a model writes between tags."""

from hypothesis import given
from hypothesis import strategies as st

from felix.agents.aider.replies import Reply

LINES = ["ls -l", "# a comment", "<report>{}</report>", "<setup/>", "=======", "x < y", "```"]
code = st.lists(st.sampled_from([*LINES, "<shell>rm x</shell>", "<shell>"]), max_size=5).map("\n".join)
parts = st.one_of(
    st.tuples(st.just("prose"), st.sampled_from(["Next.", "I could say <shell>x</shell> here."])),
    st.tuples(st.just("shell"), st.lists(st.sampled_from(LINES[:-1]), min_size=1, max_size=4).map("\n".join)),
    st.tuples(st.just("edit"), code),
    st.tuples(st.just("report"), st.sampled_from(['{"summary": "a"}', '{"summary": "<report>b</report>"}'])),
)
FORMS = {
    "prose": "{}",
    "shell": "<shell>\n{}\n</shell>",
    "report": "<report>\n```json\n{}\n```\n</report>",
    "edit": "a.py\n```\n<<<<<<< SEARCH\n=======\n{}\n>>>>>>> REPLACE\n```",
}


@given(st.lists(parts, max_size=6))
def test_only_what_stands_in_its_own_tag_is_acted_on(written):
    reply = Reply.parse("\n\n".join(FORMS[kind].format(text) for kind, text in written))
    assert reply.commands == [text for kind, text in written if kind == "shell"]
    assert reply.report == next((text for kind, text in reversed(written) if kind == "report"), None)
    assert reply.has_edits == any(kind == "edit" for kind, _ in written)


@given(st.lists(st.sampled_from([*LINES, "<shell>", "</shell>", "<<<<<<< SEARCH", ">>>>>>> REPLACE"])))
def test_no_reply_is_too_broken_to_read(lines):
    text = "\n".join(lines)
    assert all(command in text for command in filter(None, Reply.parse(text).commands))
