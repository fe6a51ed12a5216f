ALTER TABLE projects ADD COLUMN dev TEXT DEFAULT '';

ALTER TABLE tickets ADD COLUMN labels JSON DEFAULT '[]';
ALTER TABLE tickets ADD COLUMN priority TEXT DEFAULT 'normal';
ALTER TABLE tickets ADD COLUMN shelf TEXT;
ALTER TABLE tickets ADD COLUMN taken_by TEXT;
ALTER TABLE tickets ADD COLUMN dev_url TEXT;
ALTER TABLE tickets ADD COLUMN needs TEXT;

-- What people did to a ticket, other than move it.
CREATE TABLE deeds (
    ticket_id INTEGER NOT NULL,
    "at" DOUBLE NOT NULL,
    actor TEXT NOT NULL,
    text TEXT NOT NULL,
    field TEXT,
    replaced TEXT
);

UPDATE tickets SET needs = CASE
    WHEN activity = 'approval' THEN 'approval'
    WHEN blocked_kind = 'question' THEN 'question'
    WHEN "column" = 'blocked' THEN 'block'
    WHEN "column" = 'dev_complete' AND (review ->> 'state') != 'merged' THEN 'review'
END;

UPDATE moves SET actor = 'owner' WHERE actor = 'user';
