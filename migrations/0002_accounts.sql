CREATE TABLE accounts (
    id TEXT PRIMARY KEY,
    -- In lower case.
    email TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    is_admin BIGINT NOT NULL,
    -- An Argon2 hash. Without it or a subject, the account is only invited.
    password TEXT,
    -- Who the OpenID provider says that this is: its issuer, a space, and its subject.
    subject TEXT UNIQUE
);

-- Sessions, API tokens and invitations.
CREATE TABLE secrets (
    id TEXT PRIMARY KEY,
    account_id TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    -- SHA-256. The secret itself is shown once and never stored.
    digest TEXT NOT NULL UNIQUE,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE roles (
    project_id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    account_id TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    role TEXT NOT NULL,
    PRIMARY KEY (project_id, account_id, role)
);
