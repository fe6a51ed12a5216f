from felix.history.questions.question import DOLLARS, Question

SHARE = "format('{:.0f}%', 100 * value / sum(value) OVER ())"
# The `cost_usd` of any other merged run is only a part of what it cost.
WHOLE = "outcome = 'merged' AND NOT raced AND unpriced_tokens = 0"
LEFT_OUT = "Runs with a race, or with tokens at an unknown price, are left out."

QUESTIONS = (
    Question(
        "cost-by-model",
        "A merged pull request, by model",
        "The mean cost of a merged run, revisions included. A run belongs to the model that it "
        f"spent most on. {LEFT_OUT}",
        f"SELECT run_id, coalesce(model, 'no model') AS name, cost_usd FROM chosen WHERE {WHOLE}",
        "avg(cost_usd) AS value, count() AS n",
        label=f"{DOLLARS} || ' (n = ' || n || ')'",
        axis="$,.2f",
    ),
    Question(
        "cost-by-stage",
        "A merged pull request, by stage",
        f"The bars add up to the mean cost of a merged run. {LEFT_OUT}",
        f"""SELECT run_id, stage AS name,
                  turns.cost_usd / (SELECT count() FROM chosen WHERE {WHOLE}) AS cost_usd
           FROM turns JOIN chosen USING (run_id) WHERE {WHOLE}""",
        "sum(cost_usd) AS value",
        label=f"{DOLLARS} || ', ' || {SHARE}",
        axis="$,.2f",
    ),
    Question(
        "cost-by-outcome",
        "What the money bought",
        "Abandoned work was cancelled, closed or started over. Done work was moved there with no merge "
        "that Felix saw.",
        "SELECT run_id, outcome AS name, cost_usd FROM chosen WHERE cost_usd > 0",
        "sum(cost_usd) AS value, count() AS n",
        label=f"{DOLLARS} || ', ' || {SHARE} || ' (n = ' || n || ')'",
        axis="$,.2f",
        colours={"merged": "good", "abandoned": "bad"},
    ),
    Question(
        "unpriced",
        "Tokens at an unknown price",
        "No figure in dollars includes these. `felix settings --price` gives later turns a price.",
        """SELECT run_id, turns.model AS name, input_tokens + output_tokens + cache_write_tokens AS tokens
           FROM turns SEMI JOIN chosen USING (run_id) WHERE cost_usd IS NULL""",
        "sum(tokens)::BIGINT AS value",
        label="format('{:,}', value)",
        axis="~s",
    ),
    Question(
        "cache",
        "Input read from the cache",
        "Tokens sent to the model, by how they were billed.",
        """SELECT run_id, unnest(['read from cache', 'written to cache', 'not cached']) AS name,
                  unnest([sum(cache_read_tokens), sum(cache_write_tokens), sum(input_tokens)]) AS tokens
           FROM turns SEMI JOIN chosen USING (run_id) GROUP BY run_id""",
        "sum(tokens)::BIGINT AS value",
        label=f"{SHARE} || format(' ({{:,}})', value)",
        axis="~s",
        colours={"read from cache": "good"},
    ),
    Question(
        "spending",
        "Spending over time",
        "Each turn counts when it ended, whenever its run began.",
        """SELECT run_id, period, turns.cost_usd,
                  CASE WHEN outcome IN ('merged', 'abandoned') THEN outcome ELSE 'other' END AS name
           FROM turns JOIN matching USING (run_id) JOIN periods ON ended_at >= opens AND ended_at < closes
           WHERE turns.cost_usd > 0""",
        "sum(cost_usd) AS value",
        label=DOLLARS,
        shape="over time",
        axis="$,.2f",
        colours={"merged": "good", "abandoned": "bad", "other": "grey"},
    ),
)
