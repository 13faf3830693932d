-- Format 1's tables. No file is created from this any more, but an old export is read into them.

CREATE TABLE chat (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    platform TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('group', 'private', 'unplaced')),
    external_id TEXT NOT NULL,
    name TEXT NOT NULL DEFAULT '',
    session TEXT NOT NULL DEFAULT '',
    recent_after INTEGER NOT NULL DEFAULT 0,
    UNIQUE (platform, kind, external_id)
);

CREATE TABLE person (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    platform TEXT NOT NULL,
    external_id TEXT NOT NULL,
    opted_out INTEGER NOT NULL DEFAULT 0,
    shares_profile INTEGER NOT NULL DEFAULT 0,
    UNIQUE (platform, external_id)
);

CREATE TABLE member (
    chat_id INTEGER NOT NULL REFERENCES chat,
    person_id INTEGER NOT NULL REFERENCES person,
    name TEXT NOT NULL DEFAULT '',
    seen_at INTEGER NOT NULL DEFAULT 0,
    exchanges INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (chat_id, person_id)
) WITHOUT ROWID;

CREATE TABLE past_name (
    chat_id INTEGER NOT NULL REFERENCES chat,
    person_id INTEGER NOT NULL REFERENCES person,
    name TEXT NOT NULL,
    used_at INTEGER NOT NULL,
    PRIMARY KEY (chat_id, person_id, name)
) WITHOUT ROWID;

CREATE TABLE message (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id INTEGER NOT NULL REFERENCES chat,
    person_id INTEGER REFERENCES person,
    sent_at INTEGER NOT NULL DEFAULT (CAST(strftime('%s', 'now') AS INTEGER)),
    text TEXT NOT NULL,
    external_id TEXT,
    reply_to INTEGER REFERENCES message,
    to_bot INTEGER NOT NULL DEFAULT 0,
    persona TEXT NOT NULL DEFAULT '',
    digest TEXT NOT NULL DEFAULT 'waiting' CHECK (digest IN (
                    'waiting', 'done', 'held', 'set_aside', 'failed', 'relearn', 'resummarise'))
);

CREATE TABLE retraction (
    chat_id INTEGER NOT NULL REFERENCES chat,
    external_id TEXT NOT NULL,
    retracted_at INTEGER NOT NULL,
    PRIMARY KEY (chat_id, external_id)
) WITHOUT ROWID;

CREATE TABLE evidence (
    item TEXT NOT NULL,
    item_id INTEGER NOT NULL,
    message_id INTEGER NOT NULL REFERENCES message,
    role TEXT NOT NULL DEFAULT 'source' CHECK (role IN ('source', 'support', 'ending')),
    PRIMARY KEY (item, item_id, message_id)
) WITHOUT ROWID;

CREATE TABLE image (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id INTEGER NOT NULL REFERENCES chat,
    message_id INTEGER NOT NULL REFERENCES message,
    position INTEGER NOT NULL,
    seen_at INTEGER NOT NULL,
    file TEXT NOT NULL DEFAULT '',
    state TEXT NOT NULL CHECK (state IN (
                   'held', 'waiting', 'described', 'from_host', 'repeated', 'unavailable',
                   'too_large', 'broken', 'blank', 'over_quota', 'refused', 'failed')),
    failures INTEGER NOT NULL DEFAULT 0,
    caption TEXT NOT NULL DEFAULT '',
    hash BLOB,
    repeat_of INTEGER REFERENCES image,
    UNIQUE (message_id, position)
);

CREATE TABLE memory (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id INTEGER NOT NULL REFERENCES chat,
    persona TEXT NOT NULL DEFAULT '',
    kind TEXT NOT NULL DEFAULT 'fact'
                CHECK (kind IN ('fact', 'state', 'plan', 'event', 'summary', 'pattern')),
    text TEXT NOT NULL,
    keywords TEXT NOT NULL DEFAULT '',
    subject_id INTEGER REFERENCES person,
    speaker_id INTEGER REFERENCES person,
    confidence REAL NOT NULL DEFAULT 1 CHECK (confidence BETWEEN 0 AND 1),
    source TEXT NOT NULL DEFAULT 'manual',
    said_at INTEGER NOT NULL DEFAULT (CAST(strftime('%s', 'now') AS INTEGER)),
    event_at INTEGER,
    expires_at INTEGER,
    ended_at INTEGER,
    replaced_by INTEGER REFERENCES memory,
    archived_at INTEGER,
    by_admin INTEGER NOT NULL DEFAULT 0,
    lasting INTEGER NOT NULL DEFAULT 0,
    recalled_at INTEGER,
    recalls INTEGER NOT NULL DEFAULT 0,
    dreamed INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE premise (
    memory_id INTEGER NOT NULL REFERENCES memory,
    pattern_id INTEGER NOT NULL REFERENCES memory,
    PRIMARY KEY (memory_id, pattern_id)
) WITHOUT ROWID;

CREATE TABLE node (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id INTEGER NOT NULL REFERENCES chat,
    persona TEXT NOT NULL DEFAULT '',
    label TEXT NOT NULL,
    name TEXT NOT NULL,
    person_id INTEGER REFERENCES person,
    text TEXT NOT NULL DEFAULT '',
    confidence REAL NOT NULL DEFAULT 1 CHECK (confidence BETWEEN 0 AND 1),
    said_at INTEGER NOT NULL DEFAULT (CAST(strftime('%s', 'now') AS INTEGER))
);

CREATE TABLE edge (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id INTEGER NOT NULL REFERENCES chat,
    persona TEXT NOT NULL DEFAULT '',
    source_id INTEGER NOT NULL REFERENCES node,
    target_id INTEGER NOT NULL REFERENCES node,
    relation TEXT NOT NULL,
    weight REAL NOT NULL DEFAULT 1 CHECK (weight BETWEEN 0 AND 1),
    speaker_id INTEGER REFERENCES person,
    memory_id INTEGER REFERENCES memory,
    said_at INTEGER NOT NULL DEFAULT (CAST(strftime('%s', 'now') AS INTEGER))
);

CREATE TABLE profile (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id INTEGER NOT NULL REFERENCES chat,
    persona TEXT NOT NULL DEFAULT '',
    person_id INTEGER REFERENCES person,
    field TEXT NOT NULL,
    value TEXT NOT NULL,
    confidence REAL NOT NULL DEFAULT 1 CHECK (confidence BETWEEN 0 AND 1),
    source TEXT NOT NULL DEFAULT 'manual',
    said_at INTEGER NOT NULL DEFAULT (CAST(strftime('%s', 'now') AS INTEGER)),
    ended_at INTEGER,
    memory_id INTEGER REFERENCES memory
);

CREATE TABLE impression (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id INTEGER NOT NULL REFERENCES chat,
    persona TEXT NOT NULL DEFAULT '',
    person_id INTEGER NOT NULL REFERENCES person,
    relationship TEXT NOT NULL DEFAULT '',
    traits TEXT NOT NULL DEFAULT '',
    text TEXT NOT NULL DEFAULT '',
    said_at INTEGER NOT NULL DEFAULT (CAST(strftime('%s', 'now') AS INTEGER)),
    UNIQUE (chat_id, person_id, persona)
);

CREATE TABLE favour (
    person_id INTEGER NOT NULL REFERENCES person,
    persona TEXT NOT NULL DEFAULT '',
    value INTEGER NOT NULL CHECK (value BETWEEN 0 AND 100),
    changed_at INTEGER NOT NULL DEFAULT (CAST(strftime('%s', 'now') AS INTEGER)),
    PRIMARY KEY (person_id, persona)
) WITHOUT ROWID;

CREATE TABLE expression (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id INTEGER NOT NULL REFERENCES chat,
    persona TEXT NOT NULL DEFAULT '',
    situation TEXT NOT NULL,
    cues TEXT NOT NULL DEFAULT '',
    style TEXT NOT NULL,
    emotion TEXT NOT NULL DEFAULT 'neutral',
    count INTEGER NOT NULL DEFAULT 1,
    review TEXT NOT NULL DEFAULT 'pending'
              CHECK (review IN ('pending', 'checked', 'approved', 'rejected')),
    said_at INTEGER NOT NULL DEFAULT (CAST(strftime('%s', 'now') AS INTEGER)),
    tried_at INTEGER,
    asked_at INTEGER
);

CREATE TABLE jargon (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id INTEGER NOT NULL REFERENCES chat,
    persona TEXT NOT NULL DEFAULT '',
    term TEXT NOT NULL COLLATE NOCASE,
    meaning TEXT NOT NULL DEFAULT '',
    count INTEGER NOT NULL DEFAULT 1,
    review TEXT NOT NULL DEFAULT 'pending'
             CHECK (review IN ('pending', 'checked', 'approved', 'rejected')),
    said_at INTEGER NOT NULL DEFAULT (CAST(strftime('%s', 'now') AS INTEGER)),
    tried_at INTEGER,
    asked_at INTEGER,
    UNIQUE (chat_id, term, persona)
);

CREATE TABLE style_veto (
    chat_id INTEGER NOT NULL REFERENCES chat,
    fingerprint TEXT NOT NULL,
    PRIMARY KEY (chat_id, fingerprint)
) WITHOUT ROWID;

CREATE TABLE style_progress (
    chat_id INTEGER PRIMARY KEY REFERENCES chat,
    learned_at INTEGER NOT NULL DEFAULT 0,
    unlearned INTEGER NOT NULL DEFAULT 0,
    unchecked INTEGER
);

CREATE TABLE proactive (
    chat_id INTEGER PRIMARY KEY REFERENCES chat,
    enabled INTEGER NOT NULL DEFAULT 0,
    willingness TEXT NOT NULL DEFAULT 'medium' CHECK (willingness IN ('low', 'medium', 'high')),
    seen INTEGER NOT NULL DEFAULT 0,
    calls INTEGER NOT NULL DEFAULT 0,
    allowance REAL NOT NULL DEFAULT 3,
    backoff INTEGER NOT NULL DEFAULT 0,
    streak INTEGER NOT NULL DEFAULT 0,
    decided_at INTEGER NOT NULL DEFAULT 0,
    spoke_at INTEGER NOT NULL DEFAULT 0,
    drifted_at INTEGER NOT NULL DEFAULT 0,
    cooldown_until INTEGER NOT NULL DEFAULT 0,
    held TEXT NOT NULL DEFAULT '',
    held_at INTEGER NOT NULL DEFAULT 0,
    opened_at INTEGER NOT NULL DEFAULT 0,
    openers INTEGER NOT NULL DEFAULT 0,
    unanswered INTEGER NOT NULL DEFAULT 0,
    declined INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE cue (
    chat_id INTEGER PRIMARY KEY REFERENCES chat,
    message_id INTEGER NOT NULL REFERENCES message,
    mode TEXT NOT NULL,
    signals TEXT NOT NULL,
    score REAL NOT NULL,
    due_at INTEGER NOT NULL
);

CREATE TABLE decision (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id INTEGER NOT NULL REFERENCES chat,
    persona TEXT NOT NULL DEFAULT '',
    decided_at INTEGER NOT NULL,
    mode TEXT NOT NULL CHECK (mode IN ('chime_in', 'follow_up', 'initiate', 'watch')),
    signals TEXT NOT NULL,
    outcome TEXT NOT NULL,
    said_id INTEGER REFERENCES message,
    topic TEXT NOT NULL DEFAULT '',
    reason TEXT NOT NULL DEFAULT '',
    shown_from INTEGER
);

CREATE TABLE watch (
    chat_id INTEGER NOT NULL REFERENCES chat,
    person_id INTEGER REFERENCES person,
    word TEXT,
    decision_id INTEGER REFERENCES decision,
    until INTEGER NOT NULL,
    UNIQUE (chat_id, person_id),
    UNIQUE (chat_id, word)
);

CREATE TABLE asked_plan (memory_id INTEGER PRIMARY KEY REFERENCES memory);

CREATE TABLE job (
    name TEXT NOT NULL,
    key INTEGER NOT NULL DEFAULT 0,
    due_at INTEGER NOT NULL,
    serial INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    retry_at INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (name, key)
) WITHOUT ROWID;

CREATE TABLE digest (
    chat_id INTEGER PRIMARY KEY REFERENCES chat,
    digested_at INTEGER NOT NULL,
    batches INTEGER NOT NULL,
    kept INTEGER NOT NULL,
    dropped INTEGER NOT NULL
);

CREATE TABLE fault (
    name TEXT PRIMARY KEY,
    failed_at INTEGER NOT NULL,
    error TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE spending (
    day TEXT NOT NULL,
    purpose TEXT NOT NULL,
    calls INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    input_tokens INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (day, purpose)
) WITHOUT ROWID;

CREATE TABLE last_recall (
    chat_id INTEGER PRIMARY KEY REFERENCES chat,
    replied_at INTEGER NOT NULL,
    detail TEXT NOT NULL
);

CREATE TABLE import_run (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    options TEXT NOT NULL,
    session TEXT NOT NULL,
    done INTEGER NOT NULL DEFAULT 0,
    total INTEGER NOT NULL DEFAULT 0,
    ended_at INTEGER,
    failed INTEGER NOT NULL DEFAULT 0,
    result TEXT NOT NULL DEFAULT ''
);

CREATE TABLE erasure (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    area TEXT NOT NULL,
    platform TEXT NOT NULL,
    kind TEXT,
    chat TEXT,
    person TEXT,
    message TEXT,
    since INTEGER NOT NULL DEFAULT 0,
    rows_gone INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE dirty (
    id INTEGER PRIMARY KEY,
    item TEXT NOT NULL,
    item_id INTEGER NOT NULL
);

CREATE TABLE entry (
    key INTEGER PRIMARY KEY,
    item TEXT NOT NULL,
    item_id INTEGER NOT NULL,
    person_id INTEGER,
    persona TEXT NOT NULL,
    said_at INTEGER NOT NULL,
    traits INTEGER NOT NULL,
    topics INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    space INTEGER NOT NULL DEFAULT 0
);

CREATE VIRTUAL TABLE entry_terms USING fts5 (terms, tokenize = 'ascii', detail = none, columnsize = 0);

CREATE TABLE vector_space (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    model TEXT NOT NULL,
    dimensions INTEGER NOT NULL,
    mean TEXT
);

CREATE TABLE vector (
    key INTEGER PRIMARY KEY,
    bytes BLOB NOT NULL
);

CREATE TABLE vector_signs (
    key INTEGER PRIMARY KEY,
    space INTEGER NOT NULL,
    bits BLOB NOT NULL
);
