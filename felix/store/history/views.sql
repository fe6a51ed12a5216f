-- The views that users query. docs/history.md names every column.

CREATE VIEW tickets AS
    SELECT id AS ticket_id, project, title, description, criteria::TEXT[] AS criteria, kind, "column", cancelled,
           labels::TEXT[] AS labels, priority, shelf,
           proof, branch, pr_url, review ->> 'state' AS review_state, run_id, cost_usd, unpriced_tokens,
           to_timestamp(created_at) AS created_at
    FROM source.tickets WHERE purpose NOT IN ('ops', 'entry');

CREATE VIEW moves AS
    SELECT ticket_id, to_timestamp("at") AS moved_at, "source" AS from_column, target AS to_column, actor FROM source.moves;

CREATE VIEW runs AS
    SELECT r.id AS run_id, r.ticket_id, t.project, t.title, t.kind, coalesce(t.entry ->> 'model', f.model) AS model,
           CASE
               WHEN t.purpose = 'ops' THEN 'ops'
               WHEN t.purpose = 'entry' THEN 'race'
               WHEN f.merged_at IS NOT NULL THEN 'merged'
               WHEN t.run_id IS DISTINCT FROM r.id OR t.cancelled OR (t.review ->> 'state') = 'closed' THEN 'abandoned'
               WHEN t.purpose != 'build' THEN 'planning'
               WHEN t."column" = 'done' THEN 'done'
               WHEN t.activity = 'paused' AND t.paused_until IS NULL THEN 'stopped'
               WHEN t.activity IS NOT NULL THEN 'running'
               WHEN t."column" = 'blocked' THEN 'blocked'
               WHEN t.review IS NOT NULL THEN 'in review'
               ELSE 'stopped'
           END AS outcome,
           to_timestamp(r.started_at) AS started_at, to_timestamp(f.published_at) AS published_at,
           to_timestamp(f.merged_at) AS merged_at,
           coalesce(f.cost_usd, 0) AS cost_usd, coalesce(f.unpriced_tokens, 0) AS unpriced_tokens,
           coalesce(f.planned, false) AS planned, coalesce(f.raced, false) AS raced,
           if(f.raced, NULL, f.first_cycle_green) AS first_cycle_green,
           coalesce(f.revisions, 0) AS revisions, coalesce(f.blocks, 0) AS blocks,
           f.queue_seconds, f.model_seconds, f.command_seconds, f.check_seconds, f.felix_seconds, f.limit_seconds, f.person_seconds
    FROM source.runs r JOIN source.tickets t ON t.id = r.ticket_id LEFT JOIN run_facts f ON f.run_id = r.id;

CREATE VIEW races AS
    SELECT run_id, parent AS ticket_id, (entry ->> 'race_run')::INTEGER AS race_run_id, project, entry ->> 'model' AS model,
           (entry ->> 'passed')::BOOLEAN AS passed, (entry ->> 'won')::BOOLEAN AS won, cycle AS cycles, cost_usd, unpriced_tokens
    FROM source.tickets WHERE purpose = 'entry';

CREATE VIEW ticket_projects AS SELECT id AS ticket_id, project FROM source.tickets;

CREATE VIEW run_tickets AS SELECT id AS run_id, ticket_id FROM source.runs;

CREATE VIEW stages AS
    SELECT run_id, ticket_id, event_id, if(opener = 'stage', stage, 'prepare') AS stage, cycle, to_timestamp(began) AS started_at,
           seconds, model_seconds, command_seconds, check_seconds, cost_usd
    FROM phase_facts JOIN run_tickets USING (run_id) WHERE opener = 'stage' OR (opener = 'started' AND check_seconds > 0);

CREATE VIEW turns AS
    SELECT run_id, ticket_id, to_timestamp("at") AS ended_at, turn_facts.* EXCLUDE (run_id, "at")
    FROM turn_facts JOIN run_tickets USING (run_id);

CREATE VIEW events AS
    SELECT id AS event_id, run_id, ticket_id, to_timestamp("at") AS logged_at, stage, cycle, kind, text, data::TEXT AS data
    FROM source.events;

CREATE VIEW tool_calls AS
    SELECT event_id, run_id, ticket_id, to_timestamp("at") AS ended_at, * EXCLUDE (event_id, run_id, ticket_id, "at") FROM agent_calls;

CREATE VIEW test_results AS
    SELECT event_id, run_id, ticket_id, to_timestamp("at") AS ended_at, stage, cycle, "check" AS command, code, tree, test, outcome
    FROM test_facts JOIN run_tickets USING (run_id);

CREATE VIEW blocks AS
    SELECT run_id, ticket_id, to_timestamp("at") AS blocked_at, stage, kind, reason FROM block_facts JOIN run_tickets USING (run_id);

CREATE VIEW comments AS
    SELECT run_id, ticket_id, id AS comment_id, thread, to_timestamp("at") AS written_at, author, by_felix, path, line, body,
           taken_in AS revision
    FROM source.comments JOIN run_tickets USING (run_id);
