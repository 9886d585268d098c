-- SQLite and PostgreSQL both take this file. Never edit it once released: databases record its checksum.
-- Times are milliseconds since 1970, in UTC.

CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    -- Counts the changes that could alter the result of a run.
    version BIGINT NOT NULL,
    -- Counts every change to the knowledge.
    edition BIGINT NOT NULL,
    -- The knowledge file format that the bodies in knowledge_items follow.
    knowledge_format BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE repositories (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    -- An absolute path or a git URL.
    location TEXT NOT NULL,
    -- user:password, for a URL over HTTP.
    credentials TEXT,
    -- JSON.
    languages TEXT NOT NULL,
    connected_at BIGINT NOT NULL,
    UNIQUE (project_id, name)
);

-- A file or folder of a repository whose documents are kept in step with it.
CREATE TABLE followed_paths (
    id TEXT PRIMARY KEY,
    repository_id TEXT NOT NULL REFERENCES repositories (id) ON DELETE CASCADE,
    path TEXT NOT NULL,
    -- Of its files when they were last read.
    stamp TEXT NOT NULL,
    -- Why they were refused, if they were.
    problem TEXT,
    UNIQUE (repository_id, path)
);

CREATE TABLE documents (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    followed_id TEXT REFERENCES followed_paths (id) ON DELETE SET NULL,
    removed_at BIGINT
);

CREATE UNIQUE INDEX documents_by_name ON documents (project_id, name) WHERE removed_at IS NULL;

CREATE TABLE document_revisions (
    document_id TEXT NOT NULL REFERENCES documents (id) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    -- The file's name, which gives its format.
    name TEXT NOT NULL,
    digest TEXT NOT NULL,
    -- JSON: what this revision changed.
    changes TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    -- The file as uploaded, so that a better reader can read it again.
    content BYTEA NOT NULL,
    PRIMARY KEY (document_id, number)
);

-- The pictures that came beside a revision's file.
CREATE TABLE revision_pictures (
    document_id TEXT NOT NULL,
    number BIGINT NOT NULL,
    -- The address at which the document points.
    name TEXT NOT NULL,
    content BYTEA NOT NULL,
    PRIMARY KEY (document_id, number, name),
    FOREIGN KEY (document_id, number) REFERENCES document_revisions (document_id, number) ON DELETE CASCADE
);

CREATE TABLE knowledge_items (
    project_id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    -- The name of a list in the knowledge file, such as 'rules'.
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    position BIGINT NOT NULL,
    -- JSON, as the knowledge file has it.
    body TEXT NOT NULL,
    PRIMARY KEY (project_id, kind, id)
);

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    -- 0 if a model only reads the documents.
    has_code BIGINT NOT NULL,
    -- JSON.
    options TEXT NOT NULL,
    state TEXT NOT NULL,
    -- How often a worker has taken it up.
    attempts BIGINT NOT NULL,
    -- What it checked.
    project_version BIGINT,
    -- JSON: the commit of each repository that has one, by its name.
    commits TEXT NOT NULL,
    -- JSON once it has finished; a message once it has failed.
    summary TEXT,
    error TEXT,
    created_at BIGINT NOT NULL,
    started_at BIGINT,
    cancel_requested_at BIGINT,
    ended_at BIGINT,
    UNIQUE (project_id, number)
);

CREATE INDEX runs_by_state ON runs (state, created_at);

CREATE TABLE run_events (
    run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    position BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (run_id, position)
);

-- The transcript. It is apart from the events, which are read twice a second.
CREATE TABLE run_exchanges (
    run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    position BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (run_id, position)
);

CREATE TABLE run_reports (
    run_id TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    -- JSON: its errors, warnings and the like, which can be read without the rest.
    notes TEXT NOT NULL,
    -- report.json, which names its own format.
    body TEXT NOT NULL
);

CREATE TABLE run_tests (
    run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    path TEXT NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (run_id, path)
);

-- The trend is drawn from these counts, without reading any report.
CREATE TABLE run_coverage (
    run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    status TEXT NOT NULL,
    requirements BIGINT NOT NULL,
    PRIMARY KEY (run_id, status)
);
