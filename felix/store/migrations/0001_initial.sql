-- Times are seconds since the Unix epoch.

CREATE TABLE projects (
    name TEXT PRIMARY KEY,
    source TEXT NOT NULL,
    "local" BOOLEAN NOT NULL,
    remote TEXT NOT NULL,
    github TEXT,
    directory TEXT NOT NULL,
    branch TEXT NOT NULL,
    setup TEXT NOT NULL,
    checks JSON NOT NULL,
    grants JSON NOT NULL,
    created_at DOUBLE NOT NULL
);

CREATE TABLE tickets (
    id INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    title TEXT NOT NULL,
    description TEXT NOT NULL,
    criteria JSON NOT NULL,
    kind TEXT NOT NULL,
    revision INTEGER NOT NULL,
    "column" TEXT NOT NULL,
    "position" DOUBLE NOT NULL,
    cancelled BOOLEAN NOT NULL,
    activity TEXT,
    queued_at DOUBLE,
    paused_until DOUBLE,
    pause_reason TEXT,
    run_id INTEGER,
    stage TEXT,
    cycle INTEGER NOT NULL,
    blocked_kind TEXT,
    blocked_reason TEXT,
    branch TEXT,
    worktree TEXT,
    pr_url TEXT,
    proof TEXT,
    cost_usd DOUBLE NOT NULL,
    created_at DOUBLE NOT NULL
);

CREATE TABLE moves (
    ticket_id INTEGER NOT NULL,
    "at" DOUBLE NOT NULL,
    source TEXT,
    target TEXT NOT NULL,
    actor TEXT NOT NULL
);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    ticket_id INTEGER NOT NULL,
    status TEXT NOT NULL,
    cost_usd DOUBLE NOT NULL,
    progress JSON NOT NULL,
    started_at DOUBLE NOT NULL,
    ended_at DOUBLE
);

-- No key: ids only grow, so DuckDB's zone maps serve, and an index would slow every batch.
CREATE TABLE events (
    id BIGINT NOT NULL,
    ticket_id INTEGER NOT NULL,
    run_id INTEGER,
    "at" DOUBLE NOT NULL,
    stage TEXT,
    cycle INTEGER NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    data JSON NOT NULL
);

-- What a project's checks said about a commit before any change.
CREATE TABLE baselines (
    key TEXT PRIMARY KEY,
    result JSON NOT NULL,
    created_at DOUBLE NOT NULL
);

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value JSON
);
