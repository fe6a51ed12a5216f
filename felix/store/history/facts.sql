-- What is worked out from a run's events. Each macro fills the table of its name, and is run again for a
-- run whenever that run has new events. This whole file is a cache: changing it rebuilds it.

CREATE MACRO events_of(ids) AS TABLE
    FROM source.events WHERE run_id BETWEEN list_min(ids) AND list_max(ids) AND run_id IN (SELECT unnest(ids));

CREATE MACRO turn_facts_of(ids) AS TABLE
    SELECT run_id, "at", stage, cycle, unnest(from_json(data, '{
        "model": "TEXT", "cost_usd": "DOUBLE", "seconds": "DOUBLE", "input_tokens": "BIGINT",
        "output_tokens": "BIGINT", "cache_read_tokens": "BIGINT", "cache_write_tokens": "BIGINT"}'))
    FROM events_of(ids) WHERE kind = 'cost' AND ((data ->> 'cost_usd')::DOUBLE > 0 OR (data ->> 'model') IS NOT NULL);

-- A phase lasts from one change of the run's state to the next.
CREATE MACRO phase_facts_of(ids) AS TABLE
    WITH marks AS (
        SELECT run_id, id, "at", stage, cycle, kind, kind NOT IN ('cost', 'exit') AS opens,
               from_json(data, '{"seconds": "DOUBLE", "by": "TEXT", "cost_usd": "DOUBLE", "queued_at": "DOUBLE"}') AS d,
               sum(opens::INT) OVER (PARTITION BY run_id ORDER BY id ROWS UNBOUNDED PRECEDING) AS phase
        FROM events_of(ids)
        WHERE kind IN ('started', 'stage', 'cost', 'exit', 'paused', 'waiting', 'blocked', 'stopped', 'approval', 'published',
                       'accepted', 'merged')
    ), phases AS (
        SELECT run_id, min(id) AS event_id, min("at") AS began, max("at") AS last_heard, max(cycle) AS cycle,
               any_value(kind) FILTER (opens) AS opener, any_value(stage) FILTER (opens) AS stage,
               any_value(d.queued_at) AS queued_at,
               coalesce(sum(d.cost_usd), 0) AS cost_usd,
               coalesce(sum(d.seconds) FILTER (kind = 'cost'), 0) AS turn_seconds,
               coalesce(sum(d.seconds) FILTER (kind = 'exit' AND d.by = 'agent'), 0) AS command_seconds,
               coalesce(sum(d.seconds) FILTER (kind = 'exit' AND d.by IS DISTINCT FROM 'agent'), 0) AS check_seconds
        FROM marks WHERE phase > 0 GROUP BY run_id, phase
    ), latest AS (SELECT run_id, max("at") AS latest FROM events_of(ids) GROUP BY run_id)
    SELECT run_id, event_id, opener, stage, cycle, began, cost_usd, command_seconds, check_seconds,
           greatest(turn_seconds - command_seconds, 0) AS model_seconds,
           opener IN ('started', 'stage') AS is_work,
           CASE
               WHEN lead(began) OVER later IS NULL THEN if(opener = 'stage', latest, began)
               -- Felix was killed, and the time until it started again is nobody's.
               WHEN is_work AND lead(opener) OVER later = 'started' THEN last_heard
               WHEN lead(queued_at) OVER later > began THEN lead(queued_at) OVER later
               ELSE lead(began) OVER later
           END - began AS seconds,
           if(queued_at > coalesce(lag(began) OVER later, 0), began - queued_at, 0) AS queue_seconds
    FROM phases JOIN latest USING (run_id)
    WINDOW later AS (PARTITION BY run_id ORDER BY event_id);

CREATE MACRO run_facts_of(ids) AS TABLE
    WITH milestones AS (
        SELECT run_id,
               min("at") FILTER (kind = 'published') AS published_at,
               min("at") FILTER (kind = 'merged') AS merged_at,
               count() FILTER (kind = 'revision') AS revisions,
               count() FILTER (kind = 'blocked') AS blocks,
               bool_or(kind = 'stage' AND stage = 'plan') AS planned,
               bool_or(kind = 'stage' AND stage = 'race') AS raced,
               arg_min((data ->> 'ok')::BOOLEAN, id) FILTER (kind = 'verdict' AND (data ->> 'proof') = 'green') AS first_cycle_green
        FROM events_of(ids) WHERE kind IN ('started', 'stage', 'published', 'merged', 'revision', 'blocked', 'verdict')
        GROUP BY run_id
    ), by_model AS (
        SELECT run_id, model, coalesce(sum(cost_usd), 0) AS cost_usd, count() AS turns,
               sum(if(cost_usd IS NULL, input_tokens + output_tokens + cache_write_tokens, 0)) AS unpriced_tokens
        FROM turn_facts WHERE run_id IN (SELECT unnest(ids)) GROUP BY ALL
    ), spending AS (
        SELECT run_id, arg_max(model, (cost_usd, turns, model)) AS model, sum(cost_usd) AS cost_usd,
               sum(unpriced_tokens)::BIGINT AS unpriced_tokens
        FROM by_model GROUP BY run_id
    ), times AS (
        SELECT run_id,
               sum(queue_seconds + if(opener = 'waiting', seconds, 0)) AS queue_seconds,
               sum(model_seconds) AS model_seconds,
               sum(command_seconds) AS command_seconds,
               sum(check_seconds) AS check_seconds,
               sum(if(is_work, greatest(seconds - model_seconds - command_seconds - check_seconds, 0), 0)) AS felix_seconds,
               sum(if(opener = 'paused', seconds, 0)) AS limit_seconds,
               sum(if(opener IN ('blocked', 'stopped', 'approval', 'published'), seconds, 0)) AS person_seconds
        FROM phase_facts WHERE run_id IN (SELECT unnest(ids)) GROUP BY run_id
    )
    FROM milestones LEFT JOIN spending USING (run_id) LEFT JOIN times USING (run_id);

CREATE MACRO block_facts_of(ids) AS TABLE
    SELECT run_id, "at", stage, data ->> 'blocked_kind' AS kind, text AS reason
    FROM events_of(ids) WHERE kind = 'blocked';

CREATE MACRO test_facts_of(ids) AS TABLE
    WITH checks AS (
        SELECT run_id, id AS event_id, "at", stage, cycle,
               unnest(from_json(data, '{"check": "TEXT", "code": "TEXT", "tree": "TEXT", "tests": "MAP(TEXT, TEXT)"}'))
        FROM events_of(ids) WHERE kind = 'check'
    )
    SELECT * EXCLUDE (tests), unnest(map_keys(tests)) AS test, unnest(map_values(tests)) AS outcome FROM checks;

-- The same files passed and failed it, within one run.
CREATE MACRO flaky_facts_of(ids) AS TABLE
    SELECT DISTINCT run_id, test FROM test_facts WHERE run_id IN (SELECT unnest(ids))
    GROUP BY run_id, test, tree HAVING bool_or(outcome = 'passed') AND bool_or(outcome = 'failed');

-- Too many to keep, so the view reads them from the events.
CREATE VIEW agent_calls AS
    SELECT id AS event_id, run_id, ticket_id, "at", stage, cycle,
           CASE kind WHEN 'read' THEN 'Read' WHEN 'exit' THEN 'shell' ELSE replace(d.tool, 'mcp__felix__', '') END AS tool,
           CASE kind WHEN 'exit' THEN d.command WHEN 'tool_error' THEN NULL ELSE text END AS subject,
           kind != 'tool_error' AND coalesce(d.ok, true) AS ok,
           if(NOT ok, text, NULL) AS error,
           d.seconds, d.added, d.removed
    FROM (
        SELECT *, from_json(data, '{"tool": "TEXT", "by": "TEXT", "command": "TEXT", "ok": "BOOLEAN",
                                    "seconds": "DOUBLE", "added": "INTEGER", "removed": "INTEGER"}') AS d
        FROM source.events WHERE kind IN ('read', 'search', 'edit', 'exit', 'tool_error')
    )
    WHERE kind != 'exit' OR d.by = 'agent';

CREATE MACRO tool_facts_of(ids) AS TABLE
    SELECT run_id, tool, count() AS calls, count() FILTER (NOT ok) AS failures FROM agent_calls
    WHERE run_id BETWEEN list_min(ids) AND list_max(ids) AND run_id IN (SELECT unnest(ids)) GROUP BY ALL;

-- A file that was edited has reason to be read again, so each edit cancels a read.
CREATE MACRO repeat_facts_of(ids) AS TABLE
    SELECT run_id, text AS subject, false AS is_command, sum((kind = 'read')::INT)::BIGINT AS times
    FROM events_of(ids) WHERE kind IN ('read', 'edit') GROUP BY run_id, text HAVING times - (count() - times) >= 5
    UNION ALL
    SELECT run_id, data ->> 'command' AS subject, true, count() AS times
    FROM events_of(ids) WHERE kind = 'exit' AND NOT (data ->> 'ok')::BOOLEAN AND (data ->> 'by') = 'agent'
    GROUP BY run_id, subject HAVING times >= 5 AND subject IS NOT NULL;
