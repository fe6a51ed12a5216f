from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from felix.pipeline.markdown import cell, code, fenced, inert, one_line

markdown = MarkdownIt("commonmark").enable("table")
awkward = st.lists(
    st.sampled_from([*"`|\n \\a>", "```", "~~~", "<b>", "<!--", "![x](y)", "\n\n", "- ", "# "])
).map("".join)


def kinds(text):
    return {each.type for token in markdown.parse(text) for each in (token, *(token.children or ()))}


@given(awkward)
def test_inert_text_holds_no_html_and_no_image_and_leaves_what_follows_alone(text):
    page = f"{inert(text)}\n\n## Evidence"
    assert kinds(page).isdisjoint({"html_inline", "html_block", "image"})
    assert markdown.render(page).endswith("<h2>Evidence</h2>\n")


@given(awkward)
def test_a_cell_stays_in_its_column(text):
    table = f"| a | b |\n|---|---|\n| {one_line(text)} | end |\n| {cell(code(text))} | end |"
    assert markdown.render(table).count("<td>end</td>") == 2
    assert kinds(table).isdisjoint({"html_inline", "image"})


@given(awkward)
def test_fenced_text_cannot_close_its_fence(text):
    assert [token.type for token in markdown.parse(fenced(text))] == ["fence"]


def test_code_is_left_as_it_is():
    text = "Takes a `list<int>` or `@property`.\n\n```python\nif a < b: ...\n```"
    assert inert(text) == text
