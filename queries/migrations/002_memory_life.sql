-- Episodes, cues, mentions and withholding.

-- Other tables go on referring to `message`, and not to the old table that is about to be dropped.
PRAGMA legacy_alter_table = ON;

-- "Cue" now means a situation in which a memory will matter.
ALTER TABLE cue RENAME TO candidate;
ALTER TABLE expression RENAME COLUMN cues TO keywords;

ALTER TABLE person ADD COLUMN check_ins INTEGER NOT NULL DEFAULT 0;
ALTER TABLE person ADD COLUMN handle TEXT NOT NULL DEFAULT '';
ALTER TABLE member ADD COLUMN named_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE member ADD COLUMN recent_after INTEGER NOT NULL DEFAULT 0;
ALTER TABLE past_name ADD COLUMN named_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE impression ADD COLUMN revisions INTEGER NOT NULL DEFAULT 0;
ALTER TABLE favour ADD COLUMN gained INTEGER NOT NULL DEFAULT 0;
ALTER TABLE digest ADD COLUMN batch_limit INTEGER NOT NULL DEFAULT 0;
ALTER TABLE dirty ADD COLUMN same_text INTEGER NOT NULL DEFAULT 0;
ALTER TABLE erasure ADD COLUMN row_id INTEGER;
ALTER TABLE erasure ADD COLUMN fingerprint TEXT;
ALTER TABLE erasure ADD COLUMN found INTEGER NOT NULL DEFAULT 1;

CREATE TABLE alias (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id INTEGER NOT NULL REFERENCES chat,
    person_id INTEGER NOT NULL REFERENCES person,
    name TEXT NOT NULL,
    source TEXT NOT NULL DEFAULT 'manual',
    said_at INTEGER NOT NULL DEFAULT (CAST(strftime('%s', 'now') AS INTEGER)),
    UNIQUE (chat_id, person_id, name)
);

CREATE TABLE roll (
    chat_id INTEGER PRIMARY KEY,
    edition INTEGER NOT NULL
);

CREATE TABLE mention (
    item TEXT NOT NULL CHECK (item IN ('message', 'memory')),
    item_id INTEGER NOT NULL,
    person_id INTEGER NOT NULL REFERENCES person,
    name TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (item, item_id, person_id, name)
) WITHOUT ROWID;

CREATE TABLE withholding (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    reason TEXT NOT NULL CHECK (reason IN ('forgotten', 'wrong')),
    by_admin INTEGER NOT NULL DEFAULT 0,
    asked_at INTEGER NOT NULL,
    person_id INTEGER REFERENCES person
);

CREATE TABLE withheld (
    message_id INTEGER NOT NULL REFERENCES message,
    withholding_id INTEGER NOT NULL REFERENCES withholding,
    PRIMARY KEY (message_id, withholding_id)
) WITHOUT ROWID;

CREATE TABLE daily_report (
    chat_id INTEGER PRIMARY KEY REFERENCES chat,
    hour INTEGER NOT NULL CHECK (hour BETWEEN 0 AND 23),
    sent_on TEXT NOT NULL DEFAULT ''
);

CREATE TABLE chat_spending (
    chat_id INTEGER NOT NULL REFERENCES chat,
    day TEXT NOT NULL,
    calls INTEGER NOT NULL DEFAULT 0,
    tokens INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (chat_id, day)
) WITHOUT ROWID;

CREATE TABLE alert (
    name TEXT PRIMARY KEY,
    began_at INTEGER NOT NULL,
    told_at INTEGER,
    detail TEXT NOT NULL DEFAULT ''
) WITHOUT ROWID;

CREATE TABLE stale_turn (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    platform TEXT NOT NULL,
    kind TEXT NOT NULL,
    chat TEXT NOT NULL,
    text TEXT
);

CREATE TABLE tombstone (
    fingerprint TEXT PRIMARY KEY,
    erased_at INTEGER NOT NULL
) WITHOUT ROWID;


-- Tables whose constraints change are made anew.

ALTER TABLE chat RENAME TO old_chat;
CREATE TABLE chat (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    platform TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('group', 'private', 'unplaced')),
    external_id TEXT NOT NULL,
    name TEXT NOT NULL DEFAULT '',
    session TEXT NOT NULL DEFAULT '',
    recent_after INTEGER NOT NULL DEFAULT 0,
    account TEXT NOT NULL DEFAULT '',
    muted_until INTEGER NOT NULL DEFAULT 0,
    UNIQUE (platform, kind, external_id, account)
);
INSERT INTO chat (id, platform, kind, external_id, name, session, recent_after) SELECT * FROM old_chat;

ALTER TABLE last_recall RENAME TO old_last_recall;
CREATE TABLE last_recall (
    id INTEGER PRIMARY KEY,
    chat_id INTEGER NOT NULL REFERENCES chat,
    replied_at INTEGER NOT NULL,
    detail TEXT NOT NULL
);
INSERT INTO last_recall (chat_id, replied_at, detail) SELECT * FROM old_last_recall;

ALTER TABLE message RENAME TO old_message;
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
                    'waiting', 'done', 'held', 'filtered', 'expired', 'failed', 'relearn',
                    'resummarise', 'barred'))
);
INSERT INTO message
SELECT id, chat_id, person_id, sent_at, text, external_id, reply_to, to_bot, persona,
       CASE WHEN digest <> 'set_aside' THEN digest WHEN text = '' THEN 'expired' ELSE 'filtered' END
FROM old_message;

ALTER TABLE memory RENAME TO old_memory;
CREATE TABLE memory (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id INTEGER NOT NULL REFERENCES chat,
    persona TEXT NOT NULL DEFAULT '',
    kind TEXT NOT NULL DEFAULT 'fact'
                CHECK (kind IN ('fact', 'state', 'plan', 'event', 'summary', 'pattern', 'wish', 'own')),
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
    dreamed INTEGER NOT NULL DEFAULT 0,
    cues TEXT NOT NULL DEFAULT '',
    topics TEXT NOT NULL DEFAULT '',
    vital INTEGER NOT NULL DEFAULT 0,
    began_at INTEGER,
    from_admin INTEGER NOT NULL DEFAULT 0,
    wrong INTEGER NOT NULL DEFAULT 0,
    archived_as TEXT CHECK (archived_as IN ('forgotten', 'unused', 'repeat')),
    withholding_id INTEGER REFERENCES withholding
);
INSERT INTO memory (
    id, chat_id, persona, kind, text, keywords, subject_id, speaker_id, confidence, source,
    said_at, event_at, expires_at, ended_at, replaced_by, archived_at, by_admin, lasting,
    recalled_at, recalls, dreamed)
SELECT * FROM old_memory;

-- The ids of deleted rows are never used again.
DELETE FROM sqlite_sequence WHERE name IN ('chat', 'message', 'memory');
UPDATE sqlite_sequence SET name = substr(name, 5) WHERE name IN ('old_chat', 'old_message', 'old_memory');

DROP TABLE old_chat;
DROP TABLE old_last_recall;
DROP TABLE old_message;
DROP TABLE old_memory;
PRAGMA legacy_alter_table = OFF;


-- A name was taken once the one before it was last used, or else at its bearer's first message.

CREATE TEMP TABLE arrival (chat_id, person_id, at, PRIMARY KEY (chat_id, person_id));
INSERT INTO arrival SELECT chat_id, person_id, min(sent_at) FROM message GROUP BY chat_id, person_id;

UPDATE past_name AS n SET named_at = coalesce(
    (SELECT max(used_at) FROM past_name
     WHERE chat_id = n.chat_id AND person_id = n.person_id AND used_at < n.used_at),
    (SELECT min(at, n.used_at) FROM arrival WHERE chat_id = n.chat_id AND person_id = n.person_id),
    used_at);

UPDATE member AS m SET named_at = coalesce(
    (SELECT max(used_at) FROM past_name WHERE chat_id = m.chat_id AND person_id = m.person_id),
    (SELECT at FROM arrival WHERE chat_id = m.chat_id AND person_id = m.person_id),
    seen_at);

DROP TABLE arrival;
INSERT INTO roll SELECT id, random() FROM chat;


-- Format 1 did not say why a memory was archived. A dream took only what had lain idle for 30 days
-- and was not lasting, and never a fact of ordinary confidence; a pattern went with its premises.

UPDATE memory SET archived_as = CASE
    WHEN replaced_by IS NOT NULL AND ended_at IS NULL AND NOT by_admin THEN 'repeat'
    WHEN kind = 'pattern' THEN 'unused'
    WHEN by_admin OR lasting OR kind = 'fact' AND confidence >= 0.2 / 0.35 THEN 'forgotten'
    WHEN archived_at - max(said_at, ifnull(recalled_at, 0), ifnull(event_at, 0), ifnull(expires_at, 0))
         > 30 * 86400 THEN 'unused'
    ELSE 'forgotten' END
WHERE archived_at IS NOT NULL;

INSERT INTO withholding (id, reason, by_admin, asked_at, person_id)
SELECT id, 'forgotten', by_admin, archived_at, iif(by_admin, NULL, ifnull(subject_id, speaker_id))
FROM memory WHERE archived_as = 'forgotten';

UPDATE memory SET withholding_id = id WHERE archived_as = 'forgotten';

-- Either its subject or its speaker may have asked, so a claim's lines go only at an admin's word.
-- An old summary cites its whole batch, which nobody asked to have forgotten.
INSERT INTO withheld (message_id, withholding_id)
SELECT l.id, m.id FROM memory m
CROSS JOIN evidence e ON e.item = 'memory' AND e.item_id = m.id AND e.role <> 'ending'
CROSS JOIN message l ON l.id = e.message_id
WHERE m.archived_as = 'forgotten' AND m.kind <> 'summary'
  AND (m.by_admin OR l.person_id = m.speaker_id AND m.speaker_id = ifnull(m.subject_id, m.speaker_id));

INSERT OR IGNORE INTO withheld (message_id, withholding_id)
SELECT answer.id, w.withholding_id FROM message answer CROSS JOIN withheld w ON w.message_id = answer.reply_to
WHERE answer.person_id IS NULL;

-- A profile value now follows its memory by itself. Format 1 ended it when that was archived.
UPDATE profile SET ended_at = NULL
WHERE ended_at = (SELECT archived_at FROM memory WHERE id = profile.memory_id AND ended_at IS NULL);

UPDATE memory SET from_admin = 1 WHERE source = 'manual';

UPDATE memory AS m SET began_at = ifnull((
    SELECT min(l.sent_at) FROM evidence e CROSS JOIN message l ON l.id = e.message_id
    WHERE e.item = 'memory' AND e.item_id = m.id), said_at)
WHERE kind = 'summary';


-- What format 1's imports left in the wrong place.

-- Iris calls a private chat "private:<user id>", which was taken for a group's id.
INSERT OR IGNORE INTO chat (platform, kind, external_id)
SELECT platform, 'private', substr(external_id, 9) FROM chat WHERE kind = 'group' AND external_id GLOB 'private:?*';

CREATE TEMP TABLE moved AS
SELECT g.id AS old, p.id AS new FROM chat g
JOIN chat p ON p.platform = g.platform AND p.kind = 'private' AND p.external_id = substr(g.external_id, 9)
WHERE g.kind = 'group' AND g.external_id GLOB 'private:?*'
  AND NOT EXISTS (SELECT 1 FROM person WHERE platform = p.platform AND external_id = p.external_id AND opted_out);

UPDATE OR IGNORE expression SET chat_id = new FROM moved WHERE chat_id = old;
UPDATE OR IGNORE jargon SET chat_id = new FROM moved WHERE chat_id = old;
UPDATE OR IGNORE style_veto SET chat_id = new FROM moved WHERE chat_id = old;
DROP TABLE moved;

-- Such a chat goes if it is empty now. If it holds anything else, only admins see it.
CREATE TEMP TABLE false_group AS SELECT id FROM chat WHERE kind = 'group' AND external_id GLOB 'private:?*';
DELETE FROM expression WHERE chat_id IN false_group;
DELETE FROM jargon WHERE chat_id IN false_group;
DELETE FROM style_veto WHERE chat_id IN false_group;
DELETE FROM style_progress WHERE chat_id IN false_group;
DELETE FROM proactive WHERE chat_id IN false_group;
DELETE FROM roll WHERE chat_id IN false_group;
UPDATE chat SET kind = 'unplaced' WHERE id IN false_group;
DELETE FROM chat WHERE id IN false_group AND id NOT IN (
    SELECT chat_id FROM message UNION SELECT chat_id FROM memory UNION SELECT chat_id FROM member
    UNION SELECT chat_id FROM node UNION SELECT chat_id FROM profile UNION SELECT chat_id FROM impression
    UNION SELECT chat_id FROM digest UNION SELECT chat_id FROM decision UNION SELECT chat_id FROM last_recall);
DROP TABLE false_group;

-- Only Iris's import gave a node a description, and Iris merges those across chats, private ones
-- included. The descriptions move to where only admins see them; the nodes and their links stay.
INSERT OR IGNORE INTO chat (platform, kind, external_id)
SELECT DISTINCT c.platform, 'unplaced', 'imported' FROM node n JOIN chat c ON c.id = n.chat_id WHERE n.text <> '';

INSERT INTO node (chat_id, persona, label, name, person_id, text, confidence, said_at)
SELECT u.id, n.persona, n.label, n.name, n.person_id, n.text, n.confidence, n.said_at
FROM node n JOIN chat c ON c.id = n.chat_id AND c.kind <> 'unplaced'
JOIN chat u ON u.platform = c.platform AND u.kind = 'unplaced' AND u.external_id = 'imported' WHERE n.text <> '';

DELETE FROM node WHERE text <> '' AND chat_id IN (SELECT id FROM chat WHERE kind <> 'unplaced')
  AND id NOT IN (SELECT source_id FROM edge UNION SELECT target_id FROM edge)
  AND id NOT IN (SELECT item_id FROM evidence WHERE item = 'node');
UPDATE node SET text = '' WHERE text <> '' AND chat_id IN (SELECT id FROM chat WHERE kind <> 'unplaced');

-- An id that was read as a nickname got round its owner's opt-out.
CREATE TEMP TABLE unwanted AS
SELECT l.id FROM person o JOIN chat c ON c.platform = o.platform AND c.kind = 'group'
JOIN person s ON s.platform = o.platform AND s.external_id = 'nick:' || c.external_id || ':' || o.external_id
JOIN message l ON l.person_id = s.id WHERE o.opted_out;

INSERT INTO withholding (reason, by_admin, asked_at)
SELECT 'forgotten', 1, CAST(strftime('%s', 'now') AS INTEGER) WHERE EXISTS (SELECT 1 FROM unwanted);
INSERT OR IGNORE INTO withheld SELECT id, (SELECT max(id) FROM withholding) FROM unwanted;
DROP TABLE unwanted;


-- The keyword index starts afresh, with no copy of its terms.

DROP TABLE entry_terms;
CREATE VIRTUAL TABLE entry_terms USING fts5 (terms, content = '', tokenize = 'ascii', detail = none);
CREATE TABLE memory_terms (key INTEGER PRIMARY KEY, terms TEXT NOT NULL);
CREATE TABLE former_text (message_id INTEGER PRIMARY KEY, text TEXT NOT NULL);
ALTER TABLE entry ADD COLUMN checksum INTEGER NOT NULL DEFAULT 0;

DELETE FROM vector_signs WHERE space IS NOT (SELECT max(id) FROM vector_space);
ALTER TABLE vector_signs DROP COLUMN space;

-- Indexing each row again records whom it mentions, and folds traditional characters in its terms.

INSERT INTO dirty (item, item_id, same_text) SELECT 'memory', id, 1 FROM memory;
INSERT INTO dirty (item, item_id, same_text) SELECT 'message', id, 1 FROM message ORDER BY id;
INSERT INTO dirty (item, item_id) SELECT 'message', message_id FROM withheld;
