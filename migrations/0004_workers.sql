-- The worker that last took the run up.
ALTER TABLE runs ADD COLUMN worker TEXT;
-- New for each attempt. Only its holder can store anything for the run.
ALTER TABLE runs ADD COLUMN lease TEXT;
-- When another worker may take it: the end of its lease, or of the pause before a retry.
ALTER TABLE runs ADD COLUMN due_at BIGINT;

CREATE UNIQUE INDEX one_run_at_a_time ON runs (project_id) WHERE state = 'running';

-- What holds for every project, as JSON.
CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
