from felix.history.questions.question import Question

REASONS = {
    "setup": "setup or checks unfit",
    "question": "the agent had a question",
    "not_red": "no test failed first",
    "not_green": "checks kept failing",
    "review": "review found blockers",
    "race": "no model won its race",
    "ci": "CI kept failing",
    "no_change": "nothing was changed",
    "model": "key, credit or usage limit",
    "cap": "spending cap",
    "publish": "push or PR refused",
    "internal": "a fault in Felix",
}
_REASONS = " ".join(f"WHEN '{kind}' THEN '{reason}'" for kind, reason in REASONS.items())
RUNS = "n || if(n = 1, ' run', ' runs')"

QUESTIONS = (
    Question(
        "blocks",
        "Why tickets block",
        "Each block counts, so a run may count more than once.",
        f"SELECT run_id, CASE kind {_REASONS} ELSE kind END AS name FROM blocks SEMI JOIN chosen "
        "USING (run_id)",
        "count() AS value, count(DISTINCT run_id) AS n",
        label=f"value || ' in ' || {RUNS}",
    ),
    Question(
        "flaky",
        "Flaky tests",
        "Runs in which the test both failed and passed on the very same files.",
        "SELECT run_id, test AS name FROM flaky_facts SEMI JOIN chosen USING (run_id)",
        "count() AS value, count() AS n",
        label=RUNS,
    ),
    Question(
        "tools",
        "Tools that fail",
        "The share of the agent's calls. For `shell`, any command that exits with an error counts, a "
        "red test too.",
        """SELECT run_id, tool AS name, failures, calls FROM (
               SELECT run_id, tool, failures, sum(calls) OVER (PARTITION BY tool) AS calls
               FROM tool_facts SEMI JOIN chosen USING (run_id))
           WHERE failures > 0""",
        "sum(failures)::BIGINT AS hits, max(calls)::BIGINT AS n, hits / n AS value",
        label="format('{:.0f}% ({:,} of {:,})', 100 * value, hits, n)",
        axis=".0%",
    ),
    Question(
        "comments",
        "Files that draw review comments",
        "Threads, on GitHub and on the board.",
        """SELECT DISTINCT run_id, thread, path AS name FROM comments SEMI JOIN chosen USING (run_id)
           WHERE path IS NOT NULL AND NOT by_felix""",
        "count() AS value, count(DISTINCT run_id) AS n",
        label=f"value || ' in ' || {RUNS}",
    ),
)
