-- What people did. Authors are names, so that the record outlives an account.
CREATE TABLE changes (
    project_id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    author TEXT NOT NULL,
    summary TEXT NOT NULL,
    -- Both are empty for a change that is about no one thing.
    topic_kind TEXT NOT NULL,
    topic_id TEXT NOT NULL,
    is_decision BIGINT NOT NULL,
    -- JSON.
    duties TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (project_id, number)
);

CREATE INDEX changes_by_topic ON changes (project_id, topic_id);

-- The rows of knowledge_items that a change replaced.
CREATE TABLE differences (
    project_id TEXT NOT NULL,
    number BIGINT NOT NULL,
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    old_position BIGINT,
    old_body TEXT,
    new_body TEXT,
    PRIMARY KEY (project_id, number, kind, id),
    FOREIGN KEY (project_id, number) REFERENCES changes (project_id, number) ON DELETE CASCADE
);

CREATE INDEX differences_by_item ON differences (project_id, id);

CREATE TABLE comments (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    topic_kind TEXT NOT NULL,
    topic_id TEXT NOT NULL,
    account_id TEXT REFERENCES accounts (id) ON DELETE SET NULL,
    author TEXT NOT NULL,
    text TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE INDEX comments_by_topic ON comments (project_id, topic_id);

-- The comments that wait in someone's inbox.
CREATE TABLE notices (
    account_id TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    comment_id TEXT NOT NULL REFERENCES comments (id) ON DELETE CASCADE,
    PRIMARY KEY (account_id, comment_id)
);

-- No statement changes a row of these two.
CREATE TABLE releases (
    project_id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    name TEXT NOT NULL,
    -- JSON.
    body TEXT NOT NULL,
    PRIMARY KEY (project_id, number),
    UNIQUE (project_id, name)
);

CREATE TABLE release_traces (
    project_id TEXT NOT NULL,
    number BIGINT NOT NULL,
    position BIGINT NOT NULL,
    -- 1 if it differs from the release before.
    has_moved BIGINT NOT NULL,
    -- JSON.
    body TEXT NOT NULL,
    PRIMARY KEY (project_id, number, position),
    FOREIGN KEY (project_id, number) REFERENCES releases (project_id, number) ON DELETE CASCADE
);

CREATE INDEX release_traces_by_movement ON release_traces (project_id, number, has_moved, position);

CREATE TABLE webhooks (
    project_id TEXT PRIMARY KEY REFERENCES projects (id) ON DELETE CASCADE,
    host TEXT NOT NULL,
    url TEXT NOT NULL,
    secret TEXT NOT NULL,
    last_attempt_at BIGINT,
    problem TEXT
);

-- An event is stored with the change that it tells of, and stays until it has been delivered or given up.
CREATE TABLE deliveries (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES webhooks (project_id) ON DELETE CASCADE,
    body TEXT NOT NULL,
    attempts BIGINT NOT NULL,
    due_at BIGINT NOT NULL
);
