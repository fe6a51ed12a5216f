ALTER TABLE projects ADD COLUMN policy JSON DEFAULT '{}';
ALTER TABLE projects ADD COLUMN own JSON DEFAULT '["setup", "checks"]';

ALTER TABLE tickets ADD COLUMN base TEXT;
ALTER TABLE tickets ADD COLUMN touches JSON DEFAULT '[]';
ALTER TABLE tickets ADD COLUMN waits_for JSON DEFAULT '[]';
ALTER TABLE tickets ADD COLUMN revising BOOLEAN DEFAULT false;
ALTER TABLE tickets ADD COLUMN review JSON;
ALTER TABLE tickets ADD COLUMN notice TEXT;
ALTER TABLE tickets ADD COLUMN guidance JSON DEFAULT '[]';
ALTER TABLE tickets ADD COLUMN purpose TEXT DEFAULT 'build';
ALTER TABLE tickets ADD COLUMN parent INTEGER;
ALTER TABLE tickets ADD COLUMN "source" TEXT;
ALTER TABLE tickets ADD COLUMN attachments JSON DEFAULT '[]';
ALTER TABLE tickets ADD COLUMN spec BOOLEAN;
ALTER TABLE tickets ADD COLUMN plan BOOLEAN;
ALTER TABLE tickets ADD COLUMN autopilot BOOLEAN;
ALTER TABLE tickets ADD COLUMN model TEXT;
ALTER TABLE tickets ADD COLUMN stage_models JSON DEFAULT '{}';
ALTER TABLE tickets ADD COLUMN "after" JSON DEFAULT '[]';
ALTER TABLE tickets ADD COLUMN chain TEXT;
ALTER TABLE tickets ADD COLUMN follows INTEGER;
ALTER TABLE tickets ADD COLUMN skips_limit BOOLEAN DEFAULT false;

CREATE TABLE attachments (
    ticket_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    content BLOB NOT NULL
);

-- A copy of the pull request's comments, and those that were left on the board.
CREATE TABLE comments (
    run_id INTEGER NOT NULL,
    id TEXT NOT NULL,
    thread TEXT NOT NULL,
    origin TEXT NOT NULL,
    author TEXT NOT NULL,
    body TEXT NOT NULL,
    "at" DOUBLE NOT NULL,
    url TEXT,
    path TEXT,
    line INTEGER,
    side TEXT NOT NULL,
    hunk TEXT,
    outdated BOOLEAN NOT NULL,
    resolved BOOLEAN NOT NULL,
    approves BOOLEAN NOT NULL,
    by_felix BOOLEAN NOT NULL,
    can_write BOOLEAN NOT NULL,
    decision TEXT,
    taken_in INTEGER,
    PRIMARY KEY (run_id, id)
);

CREATE TABLE lessons (
    id INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    text TEXT NOT NULL,
    topics TEXT NOT NULL,
    pinned BOOLEAN NOT NULL,
    sources JSON NOT NULL,
    replaced_by INTEGER,
    taught_at DOUBLE NOT NULL
);

-- Work that was published before Felix followed reviews gets what a new run would have recorded.

UPDATE runs SET progress = json_merge_patch(progress, json_object('work', json_object('remote_tip', progress ->> '$.work.parents[0]'), 'published', [json_object(
    'number', 0,
    'cause', 'first',
    'commit', progress ->> '$.work.parents[0]',
    'base', progress ->> '$.work.base',
    'cycles', progress -> 'cycle',
    'at', ended_at
)]))
WHERE status = 'published';

UPDATE tickets SET review = json_object(
    'state', CASE WHEN pr_url IS NULL THEN 'branch' ELSE 'open' END,
    'base', progress ->> '$.work.base_branch',
    'proven', progress ->> '$.work.parents[0]',
    'head', progress ->> '$.work.parents[0]'
)
FROM runs WHERE runs.id = run_id AND status = 'published';

UPDATE tickets SET "column" = 'dev_complete' WHERE "column" = 'in_review';
