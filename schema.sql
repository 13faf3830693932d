-- amber.db, as it is today.
--
-- Times are Unix seconds. Ordinary tables are the truth, and may be edited in any SQLite browser;
-- those under "Derived" are rebuilt from them. Everything here keeps to SQLite 3.30 syntax.
-- Browsers leave foreign keys off, so triggers carry deletions through to dependent rows.
--
-- A `persona` column holds the AstrBot persona in force when the row came about. It matters only
-- while personas are isolated; '' belongs to every persona.


-- Chats and people ------------------------------------------------------------------------------

-- A group, or one person's private chat with the bot.
CREATE TABLE chat (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    platform     TEXT NOT NULL,             -- the bot's id in AstrBot's list of platforms
    -- 'unplaced' holds imported records of unknown origin, which only admins see.
    kind         TEXT NOT NULL CHECK (kind IN ('group', 'private', 'unplaced')),
    external_id  TEXT NOT NULL,             -- the group's or the user's id on that platform
    name         TEXT NOT NULL DEFAULT '',
    session      TEXT NOT NULL DEFAULT '',  -- AstrBot's latest address for it, used to send
    recent_after INTEGER NOT NULL DEFAULT 0, -- the last message id before /new or /reset
    account      TEXT NOT NULL DEFAULT '',  -- of a private chat: which of the bot's accounts it is with
    muted_until  INTEGER NOT NULL DEFAULT 0, -- the platform does not let the bot post here before then
    UNIQUE (platform, kind, external_id, account)
);

CREATE TABLE person (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    platform       TEXT NOT NULL,
    external_id    TEXT NOT NULL,              -- never a nickname
    opted_out      INTEGER NOT NULL DEFAULT 0, -- 1: their messages are not logged
    shares_profile INTEGER NOT NULL DEFAULT 0, -- 1: they let their profile follow them everywhere
    check_ins      INTEGER NOT NULL DEFAULT 0, -- 1: the bot may write to them first, in private
    handle         TEXT NOT NULL DEFAULT '',   -- their user name, where a platform's @ goes by one
    UNIQUE (platform, external_id)
);

-- Who has been seen in a chat. Names are kept by chat, so that one used elsewhere stays there.
CREATE TABLE member (
    chat_id   INTEGER NOT NULL REFERENCES chat,
    person_id INTEGER NOT NULL REFERENCES person,
    name      TEXT NOT NULL DEFAULT '',
    seen_at   INTEGER NOT NULL DEFAULT 0, -- their latest message
    exchanges INTEGER NOT NULL DEFAULT 0, -- how often the bot has answered them here
    named_at  INTEGER NOT NULL DEFAULT 0, -- their first message under this name
    recent_after INTEGER NOT NULL DEFAULT 0, -- as the chat's, where each member has their own session
    PRIMARY KEY (chat_id, person_id)
) WITHOUT ROWID;

CREATE INDEX member_by_person ON member (person_id);

CREATE TABLE past_name (
    chat_id   INTEGER NOT NULL REFERENCES chat,
    person_id INTEGER NOT NULL REFERENCES person,
    name      TEXT NOT NULL,
    used_at   INTEGER NOT NULL, -- their last message under this name
    named_at  INTEGER NOT NULL DEFAULT 0, -- and their first
    PRIMARY KEY (chat_id, person_id, name)
) WITHOUT ROWID;

-- What a chat calls a member, other than their nickname.
CREATE TABLE alias (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id   INTEGER NOT NULL REFERENCES chat,
    person_id INTEGER NOT NULL REFERENCES person,
    name      TEXT NOT NULL,
    source    TEXT NOT NULL DEFAULT 'manual', -- or digest
    said_at   INTEGER NOT NULL DEFAULT (CAST(strftime('%s', 'now') AS INTEGER)),
    UNIQUE (chat_id, person_id, name)
);

CREATE TRIGGER member_deleted AFTER DELETE ON member BEGIN
    DELETE FROM past_name WHERE chat_id = old.chat_id AND person_id = old.person_id;
    DELETE FROM alias WHERE chat_id = old.chat_id AND person_id = old.person_id;
END;

CREATE TRIGGER alias_deleted AFTER DELETE ON alias BEGIN
    DELETE FROM evidence WHERE item = 'alias' AND item_id = old.id;
END;

-- A number that changes with any name in a chat, so that Amber knows when to read them again.
CREATE TABLE roll (
    chat_id INTEGER PRIMARY KEY,
    edition INTEGER NOT NULL
);

CREATE TRIGGER member_insert_noted AFTER INSERT ON member BEGIN
    DELETE FROM roll WHERE chat_id = new.chat_id;
    INSERT INTO roll VALUES (new.chat_id, random());
END;

CREATE TRIGGER member_update_noted AFTER UPDATE ON member
WHEN (new.chat_id, new.person_id, new.name, new.named_at) <> (old.chat_id, old.person_id, old.name, old.named_at)
BEGIN
    DELETE FROM roll WHERE chat_id = new.chat_id;
    INSERT INTO roll VALUES (new.chat_id, random());
END;

CREATE TRIGGER member_delete_noted AFTER DELETE ON member BEGIN
    DELETE FROM roll WHERE chat_id = old.chat_id;
    INSERT INTO roll VALUES (old.chat_id, random());
END;

CREATE TRIGGER person_update_noted AFTER UPDATE OF external_id, handle ON person BEGIN
    UPDATE roll SET edition = random() WHERE chat_id IN (SELECT chat_id FROM member WHERE person_id = new.id);
END;

CREATE TRIGGER past_name_insert_noted AFTER INSERT ON past_name BEGIN
    DELETE FROM roll WHERE chat_id = new.chat_id;
    INSERT INTO roll VALUES (new.chat_id, random());
END;

CREATE TRIGGER past_name_update_noted AFTER UPDATE ON past_name BEGIN
    DELETE FROM roll WHERE chat_id = new.chat_id;
    INSERT INTO roll VALUES (new.chat_id, random());
END;

CREATE TRIGGER past_name_delete_noted AFTER DELETE ON past_name BEGIN
    DELETE FROM roll WHERE chat_id = old.chat_id;
    INSERT INTO roll VALUES (old.chat_id, random());
END;

CREATE TRIGGER alias_insert_noted AFTER INSERT ON alias BEGIN
    DELETE FROM roll WHERE chat_id = new.chat_id;
    INSERT INTO roll VALUES (new.chat_id, random());
END;

CREATE TRIGGER alias_update_noted AFTER UPDATE ON alias BEGIN
    DELETE FROM roll WHERE chat_id = new.chat_id;
    INSERT INTO roll VALUES (new.chat_id, random());
END;

CREATE TRIGGER alias_delete_noted AFTER DELETE ON alias BEGIN
    DELETE FROM roll WHERE chat_id = old.chat_id;
    INSERT INTO roll VALUES (old.chat_id, random());
END;


-- The log ---------------------------------------------------------------------------------------

CREATE TABLE message (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id     INTEGER NOT NULL REFERENCES chat,
    person_id   INTEGER REFERENCES person,   -- NULL: the bot
    sent_at     INTEGER NOT NULL DEFAULT (CAST(strftime('%s', 'now') AS INTEGER)), -- sender's time
    text        TEXT NOT NULL,               -- media stand as [图片], [语音] and so on
    external_id TEXT,                        -- the platform's id for it, if known
    reply_to    INTEGER REFERENCES message,  -- what it quotes or, for the bot, answers
    to_bot      INTEGER NOT NULL DEFAULT 0,  -- 1: addressed to the bot
    persona     TEXT NOT NULL DEFAULT '',
    -- Whether it has been learned from. 'held' is imported history, digested only on request.
    -- 'filtered' was rejected by a provider's filter, and is shown to no model again.
    -- 'expired' has lost its text to retention, and stays because something cites it.
    -- 'failed' kept failing while the model worked; it is tried again on request.
    -- 'barred' speaks of someone who was erased: it is recalled, but nothing is learned from it again.
    -- 'relearn' and 'resummarise': a fact or a summary that it shared with a deleted line has gone.
    digest      TEXT NOT NULL DEFAULT 'waiting' CHECK (digest IN (
                    'waiting', 'done', 'held', 'filtered', 'expired', 'failed', 'relearn',
                    'resummarise', 'barred'))
);

CREATE INDEX message_by_time ON message (chat_id, sent_at);
CREATE INDEX message_by_person ON message (person_id, sent_at, chat_id);
CREATE INDEX message_by_external_id ON message (chat_id, external_id) WHERE external_id IS NOT NULL;
CREATE INDEX message_by_reply ON message (reply_to) WHERE reply_to IS NOT NULL;
CREATE INDEX message_unlearned ON message (chat_id, digest, sent_at) WHERE digest <> 'done';

-- Withdrawn messages, so that a late or repeated delivery cannot bring one back.
CREATE TABLE retraction (
    chat_id      INTEGER NOT NULL REFERENCES chat,
    external_id  TEXT NOT NULL,
    retracted_at INTEGER NOT NULL,
    PRIMARY KEY (chat_id, external_id)
) WITHOUT ROWID;

-- The messages that something was learned from.
CREATE TABLE evidence (
    item       TEXT NOT NULL,    -- the table of the learned row, such as 'memory'
    item_id    INTEGER NOT NULL, -- its id there
    message_id INTEGER NOT NULL REFERENCES message,
    -- source: the row is deleted with the message. support: it only said the same again.
    -- ending: it ended the memory, which holds again once the message is deleted.
    role       TEXT NOT NULL DEFAULT 'source' CHECK (role IN ('source', 'support', 'ending')),
    PRIMARY KEY (item, item_id, message_id)
) WITHOUT ROWID;

CREATE INDEX evidence_by_message ON evidence (message_id);

CREATE VIEW sole_evidence AS
SELECT * FROM evidence e WHERE NOT EXISTS (
    SELECT 1 FROM evidence WHERE item = e.item AND item_id = e.item_id AND message_id <> e.message_id);

-- Whom a message or a memory speaks of. Erasure and a person's export go by this, never by names.
CREATE TABLE mention (
    item      TEXT NOT NULL CHECK (item IN ('message', 'memory')),
    item_id   INTEGER NOT NULL,
    person_id INTEGER NOT NULL REFERENCES person,
    name      TEXT NOT NULL DEFAULT '', -- as the text writes it; '' if it does not name them
    PRIMARY KEY (item, item_id, person_id, name)
) WITHOUT ROWID;

CREATE INDEX mention_by_person ON mention (person_id);

-- One request to forget, or one correction.
CREATE TABLE withholding (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    reason   TEXT NOT NULL CHECK (reason IN ('forgotten', 'wrong')), -- only the first can be undone
    by_admin INTEGER NOT NULL DEFAULT 0, -- 1: no member can undo it
    asked_at INTEGER NOT NULL,
    person_id INTEGER REFERENCES person -- who asked; NULL: the page, or someone since erased
);

CREATE INDEX withholding_by_time ON withholding (asked_at);
CREATE INDEX withholding_by_person ON withholding (person_id) WHERE person_id IS NOT NULL;

-- The lines that it keeps from every model, and with them any episode or pattern drawn from one.
CREATE TABLE withheld (
    message_id     INTEGER NOT NULL REFERENCES message,
    withholding_id INTEGER NOT NULL REFERENCES withholding,
    PRIMARY KEY (message_id, withholding_id)
) WITHOUT ROWID;

CREATE INDEX withheld_by_request ON withheld (withholding_id);

CREATE TRIGGER message_deleted AFTER DELETE ON message BEGIN
    UPDATE message SET reply_to = NULL WHERE reply_to = old.id;
    DELETE FROM evidence WHERE message_id = old.id;
    DELETE FROM mention WHERE item = 'message' AND item_id = old.id;
    DELETE FROM withheld WHERE message_id = old.id;
END;

CREATE TRIGGER alias_follows_message BEFORE DELETE ON message BEGIN
    DELETE FROM alias
    WHERE id IN (SELECT item_id FROM sole_evidence WHERE message_id = old.id AND +item = 'alias');
END;

CREATE TRIGGER chat_deleted AFTER DELETE ON chat BEGIN
    DELETE FROM message WHERE chat_id = old.id;
    DELETE FROM member WHERE chat_id = old.id;
    DELETE FROM retraction WHERE chat_id = old.id;
    DELETE FROM last_recall WHERE chat_id = old.id;
    DELETE FROM chat_spending WHERE chat_id = old.id;
    DELETE FROM roll WHERE chat_id = old.id;
END;

CREATE TRIGGER person_deleted AFTER DELETE ON person BEGIN
    DELETE FROM message WHERE person_id = old.id;
    DELETE FROM member WHERE person_id = old.id;
    DELETE FROM mention WHERE person_id = old.id;
    UPDATE withholding SET person_id = NULL WHERE person_id = old.id;
END;


-- Images ----------------------------------------------------------------------------------------

-- An image in a message. Its caption also stands in the message's text, as [图片: caption].
-- A chat's recent 'described' rows are its cache, so a caption goes when its message does.
CREATE TABLE image (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id    INTEGER NOT NULL REFERENCES chat,
    message_id INTEGER NOT NULL REFERENCES message,
    position   INTEGER NOT NULL,         -- among the message's images, from 0
    seen_at    INTEGER NOT NULL,
    file       TEXT NOT NULL DEFAULT '', -- AstrBot's temporary copy; Amber keeps none
    -- held: described only if a reply needs it. waiting: queued. described, from_host, repeated:
    -- where the caption came from. The others say why it was skipped.
    state      TEXT NOT NULL CHECK (state IN (
                   'held', 'waiting', 'described', 'from_host', 'repeated', 'unavailable',
                   'too_large', 'broken', 'blank', 'over_quota', 'refused', 'failed')),
    failures   INTEGER NOT NULL DEFAULT 0,
    caption    TEXT NOT NULL DEFAULT '',
    hash       BLOB,                     -- perceptual, 256 bits
    repeat_of  INTEGER REFERENCES image, -- the look-alike whose caption it took
    UNIQUE (message_id, position)
);

CREATE INDEX image_by_state ON image (chat_id, state, seen_at);
CREATE INDEX image_by_original ON image (repeat_of) WHERE repeat_of IS NOT NULL;

-- A look-alike may be the same picture with something blotted out, so it gives the caption back.
CREATE TRIGGER image_deleted AFTER DELETE ON image BEGIN
    UPDATE message SET text = replace(text, '[图片: ' || old.caption || ']', '[图片]')
    WHERE id IN (SELECT message_id FROM image WHERE repeat_of = old.id);
    UPDATE image SET state = 'held', caption = '', repeat_of = NULL WHERE repeat_of = old.id;
END;

CREATE TRIGGER image_follows_message AFTER DELETE ON message BEGIN
    DELETE FROM image WHERE message_id = old.id;
END;


-- Memories --------------------------------------------------------------------------------------

-- Something learned. A change ends the old row, so "where did she live before?" has an answer.
CREATE TABLE memory (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id     INTEGER NOT NULL REFERENCES chat, -- where it was learned
    persona     TEXT NOT NULL DEFAULT '',
    -- fact: holds until it changes. state: passes, like a cold. plan: is going to happen.
    -- event: happened. summary: an episode, the gist of one topic. pattern: inferred in a dream.
    -- wish: how its subject wants to be answered. own: what the bot said of itself, or promised.
    kind        TEXT NOT NULL DEFAULT 'fact'
                CHECK (kind IN ('fact', 'state', 'plan', 'event', 'summary', 'pattern', 'wish', 'own')),
    text        TEXT NOT NULL,
    keywords    TEXT NOT NULL DEFAULT '',  -- further words that find it, separated by spaces
    subject_id  INTEGER REFERENCES person, -- whom it is about; NULL: the chat, or nobody in it
    speaker_id  INTEGER REFERENCES person, -- who said so; if not the subject, it is their claim
    confidence  REAL NOT NULL DEFAULT 1 CHECK (confidence BETWEEN 0 AND 1),
    source      TEXT NOT NULL DEFAULT 'manual', -- digest, tool, dream, manual, or an importer
    said_at     INTEGER NOT NULL DEFAULT (CAST(strftime('%s', 'now') AS INTEGER)),
    event_at    INTEGER,                   -- when the plan or event takes place
    expires_at  INTEGER,                   -- when it stops being current by itself
    ended_at    INTEGER,                   -- when it stopped being true
    replaced_by INTEGER REFERENCES memory,
    archived_at INTEGER,                   -- when it was put away; it can be restored
    by_admin    INTEGER NOT NULL DEFAULT 0, -- 1: an admin forgot it, so no member can restore it
    lasting     INTEGER NOT NULL DEFAULT 0, -- 1: never forgotten, like a birthday
    recalled_at INTEGER,                   -- when a reply was last given it
    recalls     INTEGER NOT NULL DEFAULT 0,
    -- The dream's stages that are done with it, summed: 1 merging, 2 dates, 4 contradictions,
    -- 8 patterns, 16 knowledge, 32 exact repeats, 128 cues.
    -- 64: a model refused it, so none is shown it again.
    dreamed     INTEGER NOT NULL DEFAULT 0,
    cues        TEXT NOT NULL DEFAULT '',  -- words for the situations in which it will matter
    topics      TEXT NOT NULL DEFAULT '',  -- its areas of life, as keys separated by spaces
    vital       INTEGER NOT NULL DEFAULT 0, -- 1: given in every reply to its subject, like an allergy
    began_at    INTEGER,                   -- of an episode: its first line; said_at is its last
    from_admin  INTEGER NOT NULL DEFAULT 0, -- 1: an admin wrote it, so no member can change it
    wrong       INTEGER NOT NULL DEFAULT 0, -- 1: it was corrected, and never held
    -- forgotten: on request. unused: by a dream. repeat: merged into `replaced_by`.
    archived_as TEXT CHECK (archived_as IN ('forgotten', 'unused', 'repeat')),
    withholding_id INTEGER REFERENCES withholding -- the request that had it forgotten
);

CREATE INDEX memory_by_time ON memory (chat_id, said_at);
CREATE INDEX memory_by_subject ON memory (subject_id, said_at) WHERE subject_id IS NOT NULL;
CREATE INDEX memory_by_speaker ON memory (speaker_id) WHERE speaker_id IS NOT NULL;
CREATE INDEX memory_by_withholding ON memory (withholding_id) WHERE withholding_id IS NOT NULL;
CREATE INDEX memory_by_replacement ON memory (replaced_by) WHERE replaced_by IS NOT NULL;

-- What it replaced takes its place, unless that was wrong.
CREATE TRIGGER memory_deleted AFTER DELETE ON memory BEGIN
    UPDATE memory SET replaced_by = old.replaced_by,
                      ended_at = CASE WHEN old.ended_at IS NOT NULL OR wrong THEN ended_at END
    WHERE replaced_by = old.id;
    DELETE FROM evidence WHERE item = 'memory' AND item_id = old.id;
    DELETE FROM mention WHERE item = 'memory' AND item_id = old.id;
END;

CREATE TRIGGER memory_reopened AFTER UPDATE OF ended_at ON memory
WHEN old.ended_at IS NOT NULL AND new.ended_at IS NULL BEGIN
    UPDATE profile SET ended_at = NULL WHERE memory_id = new.id AND ended_at = old.ended_at;
    DELETE FROM evidence WHERE item = 'memory' AND item_id = new.id AND role = 'ending';
END;

-- The lines that a memory would be learned again from if it lost a source.
-- A claim about someone else is not: it may be going because its subject is being erased.
CREATE VIEW relearnable AS
SELECT m.id AS memory_id, l.id AS message_id, l.person_id, m.kind = 'summary' AS is_summary
FROM memory m CROSS JOIN evidence e ON e.item = 'memory' AND e.item_id = m.id
CROSS JOIN message l ON l.id = e.message_id
WHERE m.kind <> 'pattern' AND m.ended_at IS NULL AND m.archived_at IS NULL
  AND (m.subject_id IS NULL OR m.subject_id = l.person_id)
  AND (l.digest = 'done' OR l.digest = 'resummarise' AND m.kind <> 'summary');

CREATE TRIGGER memory_follows_message BEFORE DELETE ON message BEGIN
    UPDATE message SET digest = 'resummarise' WHERE id <> old.id AND id IN (
        SELECT r.message_id FROM evidence e CROSS JOIN relearnable r ON r.memory_id = e.item_id
        WHERE e.message_id = old.id AND +e.item = 'memory' AND r.is_summary);
    UPDATE message SET digest = 'relearn' WHERE id <> old.id AND id IN (
        SELECT r.message_id FROM evidence e CROSS JOIN relearnable r ON r.memory_id = e.item_id
        WHERE e.message_id = old.id AND +e.item = 'memory' AND e.role = 'source' AND NOT r.is_summary);
    DELETE FROM memory WHERE id IN (
        SELECT item_id FROM evidence WHERE message_id = old.id AND +item = 'memory' AND role = 'source');
    UPDATE memory SET ended_at = NULL WHERE id IN (
        SELECT item_id FROM evidence WHERE message_id = old.id AND +item = 'memory' AND role = 'ending');
END;

CREATE TRIGGER memory_follows_chat AFTER DELETE ON chat BEGIN
    DELETE FROM memory WHERE chat_id = old.id;
END;

CREATE TRIGGER memory_follows_person AFTER DELETE ON person BEGIN
    DELETE FROM memory WHERE subject_id = old.id OR speaker_id = old.id;
END;

CREATE INDEX memory_by_dream ON memory (chat_id, dreamed);

CREATE TRIGGER memory_reworded AFTER UPDATE OF text ON memory
WHEN new.text <> old.text AND new.dreamed = old.dreamed BEGIN
    UPDATE memory SET dreamed = 0 WHERE id = new.id;
END;

-- Somebody wanted it back, so no dream forgets it again.
CREATE TRIGGER memory_restored AFTER UPDATE OF archived_at ON memory
WHEN old.archived_at IS NOT NULL AND new.archived_at IS NULL BEGIN
    UPDATE memory SET lasting = 1 WHERE id = new.id;
END;

-- The memories that a pattern was inferred from. It stands only while they all do.
CREATE TABLE premise (
    memory_id  INTEGER NOT NULL REFERENCES memory,
    pattern_id INTEGER NOT NULL REFERENCES memory,
    PRIMARY KEY (memory_id, pattern_id)
) WITHOUT ROWID;

CREATE INDEX premise_by_pattern ON premise (pattern_id);

CREATE TRIGGER premise_follows_pattern AFTER DELETE ON memory BEGIN
    DELETE FROM premise WHERE pattern_id = old.id;
END;

CREATE TRIGGER pattern_follows_deletion BEFORE DELETE ON memory BEGIN
    DELETE FROM memory WHERE id IN (SELECT pattern_id FROM premise WHERE memory_id = old.id);
END;

CREATE TRIGGER pattern_follows_ending AFTER UPDATE OF ended_at, archived_at ON memory
WHEN ifnull(new.archived_at, new.ended_at) IS NOT NULL BEGIN
    UPDATE memory SET archived_at = ifnull(new.archived_at, new.ended_at)
    WHERE id IN (SELECT pattern_id FROM premise WHERE memory_id = new.id) AND archived_at IS NULL;
END;


-- The knowledge graph ---------------------------------------------------------------------------

-- A person, place, thing or idea, as one chat knows it. Nodes are never merged across chats.
CREATE TABLE node (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id    INTEGER NOT NULL REFERENCES chat,
    persona    TEXT NOT NULL DEFAULT '',
    label      TEXT NOT NULL,              -- its type: Person, Location, Item, ...
    name       TEXT NOT NULL,
    person_id  INTEGER REFERENCES person,  -- set for a member, who is known by this, not by name
    text       TEXT NOT NULL DEFAULT '',   -- a short description
    confidence REAL NOT NULL DEFAULT 1 CHECK (confidence BETWEEN 0 AND 1),
    said_at    INTEGER NOT NULL DEFAULT (CAST(strftime('%s', 'now') AS INTEGER))
);

CREATE INDEX node_by_name ON node (chat_id, name COLLATE NOCASE);
CREATE INDEX node_by_person ON node (person_id) WHERE person_id IS NOT NULL;

-- A relation. An edge from a node to itself is a note on that node, and its memory holds the text.
CREATE TABLE edge (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id    INTEGER NOT NULL REFERENCES chat,
    persona    TEXT NOT NULL DEFAULT '',
    source_id  INTEGER NOT NULL REFERENCES node,
    target_id  INTEGER NOT NULL REFERENCES node,
    relation   TEXT NOT NULL,
    weight     REAL NOT NULL DEFAULT 1 CHECK (weight BETWEEN 0 AND 1),
    speaker_id INTEGER REFERENCES person,  -- who said so
    memory_id  INTEGER REFERENCES memory,  -- the memory that states it; they end together
    said_at    INTEGER NOT NULL DEFAULT (CAST(strftime('%s', 'now') AS INTEGER))
);

CREATE INDEX edge_by_source ON edge (source_id, weight);
CREATE INDEX edge_by_target ON edge (target_id, weight);
CREATE INDEX edge_by_chat ON edge (chat_id);
CREATE INDEX edge_by_speaker ON edge (speaker_id) WHERE speaker_id IS NOT NULL;
CREATE INDEX edge_by_memory ON edge (memory_id) WHERE memory_id IS NOT NULL;

CREATE TRIGGER node_deleted AFTER DELETE ON node BEGIN
    DELETE FROM edge WHERE source_id = old.id OR target_id = old.id;
    DELETE FROM evidence WHERE item = 'node' AND item_id = old.id;
END;

-- A node with no description of its own goes with its last edge.
CREATE TRIGGER edge_deleted AFTER DELETE ON edge BEGIN
    DELETE FROM node WHERE id IN (old.source_id, old.target_id) AND text = ''
        AND NOT EXISTS (SELECT 1 FROM edge WHERE source_id = node.id)
        AND NOT EXISTS (SELECT 1 FROM edge WHERE target_id = node.id);
    DELETE FROM evidence WHERE item = 'edge' AND item_id = old.id;
END;

CREATE TRIGGER graph_follows_message BEFORE DELETE ON message BEGIN
    DELETE FROM edge WHERE id IN (
        SELECT item_id FROM evidence WHERE message_id = old.id AND +item = 'edge' AND role = 'source');
    DELETE FROM node
    WHERE id IN (SELECT item_id FROM evidence WHERE message_id = old.id AND +item = 'node');
END;

CREATE TRIGGER graph_follows_memory AFTER DELETE ON memory BEGIN
    DELETE FROM edge WHERE memory_id = old.id;
END;

CREATE TRIGGER graph_follows_chat AFTER DELETE ON chat BEGIN
    DELETE FROM node WHERE chat_id = old.id;
END;

CREATE TRIGGER graph_follows_person AFTER DELETE ON person BEGIN
    DELETE FROM node WHERE person_id = old.id;
    DELETE FROM edge WHERE speaker_id = old.id;
END;


-- Profiles and impressions ----------------------------------------------------------------------

-- One field of a person's or a group's profile. A change ends the old row.
CREATE TABLE profile (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id    INTEGER NOT NULL REFERENCES chat,
    persona    TEXT NOT NULL DEFAULT '',
    person_id  INTEGER REFERENCES person, -- NULL: the group itself
    field      TEXT NOT NULL,             -- such as occupation; a list has a row for each item
    value      TEXT NOT NULL,
    confidence REAL NOT NULL DEFAULT 1 CHECK (confidence BETWEEN 0 AND 1),
    source     TEXT NOT NULL DEFAULT 'manual',
    said_at    INTEGER NOT NULL DEFAULT (CAST(strftime('%s', 'now') AS INTEGER)),
    ended_at   INTEGER,                   -- NULL while it holds
    memory_id  INTEGER REFERENCES memory  -- the memory that states it; they end together
);

CREATE INDEX profile_by_chat ON profile (chat_id, person_id, field);
CREATE INDEX profile_by_person ON profile (person_id);
CREATE INDEX profile_by_memory ON profile (memory_id) WHERE memory_id IS NOT NULL;

-- What the bot thinks of someone in one chat.
CREATE TABLE impression (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id      INTEGER NOT NULL REFERENCES chat,
    persona      TEXT NOT NULL DEFAULT '',
    person_id    INTEGER NOT NULL REFERENCES person,
    -- These two come from fixed vocabularies, and follow the person out of a group.
    relationship TEXT NOT NULL DEFAULT '',
    traits       TEXT NOT NULL DEFAULT '', -- separated by commas
    text         TEXT NOT NULL DEFAULT '', -- in the persona's voice; stays in the chat
    said_at      INTEGER NOT NULL DEFAULT (CAST(strftime('%s', 'now') AS INTEGER)),
    revisions    INTEGER NOT NULL DEFAULT 0, -- how often it has been formed anew
    UNIQUE (chat_id, person_id, persona)
);

CREATE INDEX impression_by_person ON impression (person_id);

-- Favourability, which follows a person everywhere.
CREATE TABLE favour (
    person_id  INTEGER NOT NULL REFERENCES person,
    persona    TEXT NOT NULL DEFAULT '',
    value      INTEGER NOT NULL CHECK (value BETWEEN 0 AND 100),
    changed_at INTEGER NOT NULL DEFAULT (CAST(strftime('%s', 'now') AS INTEGER)),
    gained     INTEGER NOT NULL DEFAULT 0, -- on the day of changed_at
    PRIMARY KEY (person_id, persona)
) WITHOUT ROWID;

-- The value that it replaced holds again, with its memory.
CREATE TRIGGER profile_deleted AFTER DELETE ON profile BEGIN
    UPDATE memory SET ended_at = old.ended_at
    WHERE ended_at = old.said_at AND +replaced_by IS NULL AND NOT wrong AND id IN (
        SELECT memory_id FROM profile
        WHERE chat_id = old.chat_id AND person_id IS old.person_id AND field = old.field);
    UPDATE profile SET ended_at = old.ended_at
    WHERE chat_id = old.chat_id AND person_id IS old.person_id AND field = old.field AND ended_at = old.said_at;
    DELETE FROM evidence WHERE item = 'profile' AND item_id = old.id;
END;

CREATE TRIGGER impression_deleted AFTER DELETE ON impression BEGIN
    DELETE FROM evidence WHERE item = 'impression' AND item_id = old.id;
END;

-- An impression's sentence may repeat any of its lines. Its fixed words go with the last of them.
CREATE TRIGGER people_follow_message BEFORE DELETE ON message BEGIN
    DELETE FROM profile WHERE id IN (
        SELECT item_id FROM evidence WHERE message_id = old.id AND +item = 'profile' AND role = 'source');
    UPDATE impression SET text = ''
    WHERE id IN (SELECT item_id FROM evidence WHERE message_id = old.id AND +item = 'impression');
    DELETE FROM impression
    WHERE id IN (SELECT item_id FROM sole_evidence WHERE message_id = old.id AND +item = 'impression');
END;

CREATE TRIGGER people_follow_memory AFTER DELETE ON memory BEGIN
    DELETE FROM profile WHERE memory_id = old.id;
END;

CREATE TRIGGER people_follow_chat AFTER DELETE ON chat BEGIN
    DELETE FROM profile WHERE chat_id = old.id;
    DELETE FROM impression WHERE chat_id = old.id;
END;

CREATE TRIGGER people_follow_person AFTER DELETE ON person BEGIN
    DELETE FROM profile WHERE person_id = old.id;
    DELETE FROM impression WHERE person_id = old.id;
    DELETE FROM favour WHERE person_id = old.id;
END;


-- Style -----------------------------------------------------------------------------------------

-- A way that the group has of putting things. `review` is 'checked' once a model has passed it and
-- 'approved' once an admin has; either may reject it. A rejected row stays, and is never used.
CREATE TABLE expression (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id   INTEGER NOT NULL REFERENCES chat,
    persona   TEXT NOT NULL DEFAULT '',
    situation TEXT NOT NULL,                   -- when it is used
    keywords  TEXT NOT NULL DEFAULT '',        -- words that call for it, separated by commas
    style     TEXT NOT NULL,                   -- the phrase or pattern
    emotion   TEXT NOT NULL DEFAULT 'neutral',
    count     INTEGER NOT NULL DEFAULT 1,      -- how often it has been noticed
    review    TEXT NOT NULL DEFAULT 'pending'
              CHECK (review IN ('pending', 'checked', 'approved', 'rejected')),
    said_at   INTEGER NOT NULL DEFAULT (CAST(strftime('%s', 'now') AS INTEGER)), -- its latest use
    tried_at  INTEGER,                         -- when it was put to the automatic check
    asked_at  INTEGER                          -- when an admin was asked about it
);

CREATE INDEX expression_by_chat ON expression (chat_id, count);

-- A term, and what it means in one group. It is counted and reviewed as an expression is.
CREATE TABLE jargon (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id  INTEGER NOT NULL REFERENCES chat,
    persona  TEXT NOT NULL DEFAULT '',
    term     TEXT NOT NULL COLLATE NOCASE,
    meaning  TEXT NOT NULL DEFAULT '',         -- '' while unknown
    count    INTEGER NOT NULL DEFAULT 1,
    review   TEXT NOT NULL DEFAULT 'pending'
             CHECK (review IN ('pending', 'checked', 'approved', 'rejected')),
    said_at  INTEGER NOT NULL DEFAULT (CAST(strftime('%s', 'now') AS INTEGER)),
    tried_at INTEGER,
    asked_at INTEGER,
    UNIQUE (chat_id, term, persona)
);

-- Keeps a rejected phrase from being learned again once its row has gone with its messages.
CREATE TABLE style_veto (
    chat_id     INTEGER NOT NULL REFERENCES chat,
    fingerprint TEXT NOT NULL, -- a hash of the phrase
    PRIMARY KEY (chat_id, fingerprint)
) WITHOUT ROWID;

-- What paces a chat's style learning and its automatic checks.
CREATE TABLE style_progress (
    chat_id    INTEGER PRIMARY KEY REFERENCES chat,
    learned_at INTEGER NOT NULL DEFAULT 0, -- the time of the last message learned from
    unlearned  INTEGER NOT NULL DEFAULT 0, -- messages digested since then
    unchecked  INTEGER                     -- messages digested since the last check; NULL: no check yet
);

CREATE TRIGGER expression_deleted AFTER DELETE ON expression BEGIN
    DELETE FROM evidence WHERE item = 'expression' AND item_id = old.id;
END;

CREATE TRIGGER jargon_deleted AFTER DELETE ON jargon BEGIN
    DELETE FROM evidence WHERE item = 'jargon' AND item_id = old.id;
END;

-- A phrase is the group's, and stays until the last line that it cites has gone.
CREATE TRIGGER style_follows_message BEFORE DELETE ON message BEGIN
    DELETE FROM expression
    WHERE id IN (SELECT item_id FROM sole_evidence WHERE message_id = old.id AND +item = 'expression');
    DELETE FROM jargon
    WHERE id IN (SELECT item_id FROM sole_evidence WHERE message_id = old.id AND +item = 'jargon');
END;

CREATE TRIGGER style_follows_chat AFTER DELETE ON chat BEGIN
    DELETE FROM expression WHERE chat_id = old.id;
    DELETE FROM jargon WHERE chat_id = old.id;
    DELETE FROM style_veto WHERE chat_id = old.id;
    DELETE FROM style_progress WHERE chat_id = old.id;
END;


-- Speaking unprompted ---------------------------------------------------------------------------

-- A group's switch and counters. A time of 0 means never.
CREATE TABLE proactive (
    chat_id        INTEGER PRIMARY KEY REFERENCES chat,
    enabled        INTEGER NOT NULL DEFAULT 0,
    willingness    TEXT NOT NULL DEFAULT 'medium' CHECK (willingness IN ('low', 'medium', 'high')),
    seen           INTEGER NOT NULL DEFAULT 0, -- members' messages that the gate has weighed
    calls          INTEGER NOT NULL DEFAULT 0, -- decision calls made
    allowance      REAL NOT NULL DEFAULT 3,    -- calls in hand: messages earn them, decisions spend them
    backoff        INTEGER NOT NULL DEFAULT 0, -- 0 to 5; rises with each decision to keep silent
    streak         INTEGER NOT NULL DEFAULT 0, -- unprompted replies in a row
    decided_at     INTEGER NOT NULL DEFAULT 0,
    spoke_at       INTEGER NOT NULL DEFAULT 0, -- the bot's latest line, prompted or not
    drifted_at     INTEGER NOT NULL DEFAULT 0, -- when a topic that it followed ended
    cooldown_until INTEGER NOT NULL DEFAULT 0,
    held           TEXT NOT NULL DEFAULT '',   -- why the gate last held back, as a code
    held_at        INTEGER NOT NULL DEFAULT 0,
    opened_at      INTEGER NOT NULL DEFAULT 0, -- its latest opener
    openers        INTEGER NOT NULL DEFAULT 0, -- how many there were on that day
    unanswered     INTEGER NOT NULL DEFAULT 0, -- openers in a row that nobody took up
    declined       INTEGER NOT NULL DEFAULT 0  -- tries at an opener that came to nothing, since anyone spoke
);

-- The message that has passed a group's gate, and awaits a decision.
CREATE TABLE candidate (
    chat_id    INTEGER PRIMARY KEY REFERENCES chat,
    message_id INTEGER NOT NULL REFERENCES message,
    mode       TEXT NOT NULL,
    signals    TEXT NOT NULL, -- what the gate noticed: codes, separated by spaces
    score      REAL NOT NULL,
    due_at     INTEGER NOT NULL
);

-- A decision call and what came of it. Each group keeps its latest 500.
CREATE TABLE decision (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id    INTEGER NOT NULL REFERENCES chat,
    persona    TEXT NOT NULL DEFAULT '',
    decided_at INTEGER NOT NULL,
    mode       TEXT NOT NULL CHECK (mode IN ('chime_in', 'follow_up', 'initiate', 'watch')),
    signals    TEXT NOT NULL,
    outcome    TEXT NOT NULL,              -- a code: spoke, silent, moved_on, failed, ...
    said_id    INTEGER REFERENCES message, -- what the bot said
    topic      TEXT NOT NULL DEFAULT '',   -- these two are the model's words
    reason     TEXT NOT NULL DEFAULT '',
    -- The time of the oldest thing that the model was shown. Deleting anything from then until the
    -- decision sets this to NULL, which wipes the model's words.
    shown_from INTEGER
);

CREATE INDEX decision_by_chat ON decision (chat_id);
CREATE INDEX decision_by_source ON decision (chat_id, shown_from) WHERE shown_from IS NOT NULL;

-- A person or a word that the bot is listening for.
CREATE TABLE watch (
    chat_id     INTEGER NOT NULL REFERENCES chat,
    person_id   INTEGER REFERENCES person,
    word        TEXT,
    decision_id INTEGER REFERENCES decision, -- NULL: asked for with a tool
    until       INTEGER NOT NULL,
    UNIQUE (chat_id, person_id),
    UNIQUE (chat_id, word)
);

-- A group whose daily report is posted.
CREATE TABLE daily_report (
    chat_id INTEGER PRIMARY KEY REFERENCES chat,
    hour    INTEGER NOT NULL CHECK (hour BETWEEN 0 AND 23),
    sent_on TEXT NOT NULL DEFAULT '' -- the latest day that was dealt with, as YYYY-MM-DD
);

-- Plans that have had their one chance of being asked about.
CREATE TABLE asked_plan (memory_id INTEGER PRIMARY KEY REFERENCES memory);

CREATE INDEX memory_plans ON memory (chat_id, event_at) WHERE kind = 'plan';

CREATE TRIGGER decision_wiped AFTER UPDATE OF shown_from ON decision WHEN new.shown_from IS NULL BEGIN
    UPDATE decision SET topic = '', reason = '' WHERE id = new.id;
    DELETE FROM watch WHERE chat_id = new.chat_id AND decision_id = new.id;
END;

CREATE TRIGGER decision_deleted AFTER DELETE ON decision BEGIN
    DELETE FROM watch WHERE chat_id = old.chat_id AND decision_id = old.id;
END;

CREATE TRIGGER proactive_follows_message AFTER DELETE ON message BEGIN
    DELETE FROM candidate WHERE chat_id = old.chat_id AND message_id = old.id;
    -- A sender's clock may be five minutes ahead.
    UPDATE decision SET shown_from = NULL
    WHERE chat_id = old.chat_id AND shown_from <= old.sent_at AND decided_at >= old.sent_at - 300;
END;

CREATE TRIGGER proactive_follows_withholding AFTER INSERT ON withheld BEGIN
    UPDATE decision SET shown_from = NULL
    WHERE chat_id = (SELECT chat_id FROM message WHERE id = new.message_id)
      AND shown_from <= (SELECT sent_at FROM message WHERE id = new.message_id);
END;

CREATE TRIGGER proactive_follows_memory AFTER DELETE ON memory BEGIN
    DELETE FROM asked_plan WHERE memory_id = old.id;
    UPDATE decision SET shown_from = NULL
    WHERE chat_id = old.chat_id AND shown_from <= old.said_at AND decided_at >= old.said_at - 300;
END;

-- Through pools and shared profiles, any group's decisions may have drawn on a person.
CREATE TRIGGER proactive_follows_member AFTER DELETE ON member BEGIN
    DELETE FROM watch WHERE chat_id = old.chat_id AND person_id = old.person_id;
    UPDATE decision SET shown_from = NULL WHERE shown_from IS NOT NULL;
END;

CREATE TRIGGER proactive_follows_chat AFTER DELETE ON chat BEGIN
    DELETE FROM proactive WHERE chat_id = old.id;
    DELETE FROM daily_report WHERE chat_id = old.id;
    DELETE FROM candidate WHERE chat_id = old.id;
    DELETE FROM decision WHERE chat_id = old.id;
    DELETE FROM watch WHERE chat_id = old.id;
END;


-- Housekeeping ----------------------------------------------------------------------------------

-- Work to be done. A row goes only when its work has committed, so a crash loses none.
CREATE TABLE job (
    name     TEXT NOT NULL,
    key      INTEGER NOT NULL DEFAULT 0, -- what it is for; usually a chat's id
    due_at   INTEGER NOT NULL,
    serial   INTEGER NOT NULL DEFAULT 0, -- rises with each request, so one made mid-run is kept
    failures INTEGER NOT NULL DEFAULT 0, -- in a row
    retry_at INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (name, key)
) WITHOUT ROWID;

-- What the digest has done in a chat so far.
CREATE TABLE digest (
    chat_id     INTEGER PRIMARY KEY REFERENCES chat,
    digested_at INTEGER NOT NULL, -- its latest batch
    batches     INTEGER NOT NULL,
    kept        INTEGER NOT NULL, -- items of the model's answers that were stored
    dropped     INTEGER NOT NULL, -- and those that failed a check
    batch_limit INTEGER NOT NULL DEFAULT 0 -- in messages, since a batch timed out; 0: none
);

CREATE TRIGGER digest_follows_chat AFTER DELETE ON chat BEGIN
    DELETE FROM digest WHERE chat_id = old.id;
END;

-- The latest failure of each kind of work.
CREATE TABLE fault (
    name      TEXT PRIMARY KEY,
    failed_at INTEGER NOT NULL,
    error     TEXT NOT NULL
) WITHOUT ROWID;

-- Model calls, by day and purpose. The daily cap is held against this.
CREATE TABLE spending (
    day           TEXT NOT NULL, -- YYYY-MM-DD in AstrBot's time zone
    purpose       TEXT NOT NULL,
    calls         INTEGER NOT NULL DEFAULT 0,
    failures      INTEGER NOT NULL DEFAULT 0,
    input_tokens  INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (day, purpose)
) WITHOUT ROWID;

-- The same calls, by the chat that they were made for.
CREATE TABLE chat_spending (
    chat_id INTEGER NOT NULL REFERENCES chat,
    day     TEXT NOT NULL,
    calls   INTEGER NOT NULL DEFAULT 0,
    tokens  INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (chat_id, day)
) WITHOUT ROWID;

-- Trouble that admins are told of, once. The row goes when it is over.
CREATE TABLE alert (
    name     TEXT PRIMARY KEY,
    began_at INTEGER NOT NULL,
    told_at  INTEGER,
    detail   TEXT NOT NULL DEFAULT ''
) WITHOUT ROWID;

-- What each chat's latest replies were given, for /mem why and the page. It holds ids, never text.
CREATE TABLE last_recall (
    id         INTEGER PRIMARY KEY,
    chat_id    INTEGER NOT NULL REFERENCES chat,
    replied_at INTEGER NOT NULL,
    detail     TEXT NOT NULL -- JSON
);

CREATE INDEX last_recall_by_chat ON last_recall (chat_id);

-- Turns that are still to be taken out of AstrBot's own history. Snapshots leave these out.
CREATE TABLE stale_turn (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    platform TEXT NOT NULL,
    kind     TEXT NOT NULL,
    chat     TEXT NOT NULL,
    text     TEXT -- NULL: the chat's whole history
);

-- What was erased, so that no import from AstrBot or the platform brings it back.
CREATE TABLE tombstone (
    fingerprint TEXT PRIMARY KEY, -- a hash of the chat and the person
    erased_at   INTEGER NOT NULL
) WITHOUT ROWID;

-- Imports started from a chat or the page. One that a restart cut short goes on by itself.
CREATE TABLE import_run (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    source   TEXT NOT NULL,              -- a plugin's name, or a file's path
    options  TEXT NOT NULL,              -- JSON; this and the next are emptied at the end
    session  TEXT NOT NULL,              -- AstrBot's address to report to
    done     INTEGER NOT NULL DEFAULT 0, -- records written, of
    total    INTEGER NOT NULL DEFAULT 0, -- those in the source
    ended_at INTEGER,
    failed   INTEGER NOT NULL DEFAULT 0,
    result   TEXT NOT NULL DEFAULT ''    -- in words
);

-- Erasures under way. A row goes once its data has left this file, the snapshots and the exports.
-- It names chat and person as the platform does, since ids may differ in those copies.
CREATE TABLE erasure (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    area        TEXT NOT NULL,              -- all, messages, memories, graph, profile or group;
                                            -- optout and optin carry that choice into snapshots
    platform    TEXT NOT NULL,
    kind        TEXT,                       -- of the chat
    chat        TEXT,                       -- NULL: every chat
    person      TEXT,                       -- NULL: everyone
    message     TEXT,                       -- only this one, which was retracted
    since       INTEGER NOT NULL DEFAULT 0, -- copies older than this cannot hold it
    rows_gone   INTEGER NOT NULL DEFAULT 0, -- 1: only the file's bytes and its copies remain
    row_id      INTEGER,                    -- of the area 'message' or 'memory': only the row with this id,
    fingerprint TEXT,                       -- or with this hash of its text, that was said at `since`
    found       INTEGER NOT NULL DEFAULT 1  -- 0: this file held nothing, so only its copies are looked at
);


-- For reading in a browser: names in place of ids, dates in the reader's time zone ---------------

CREATE VIEW browse_chats AS
SELECT id, coalesce(nullif(name, ''), external_id) AS chat, platform, kind, external_id FROM chat;

CREATE VIEW browse_people AS
SELECT c.chat, coalesce(nullif(m.name, ''), p.external_id) AS name, p.external_id AS user_id,
       datetime(nullif(m.seen_at, 0), 'unixepoch', 'localtime') AS last_seen, m.exchanges,
       (SELECT value FROM favour WHERE person_id = p.id ORDER BY changed_at DESC) AS favour,
       (SELECT text FROM impression WHERE chat_id = c.id AND person_id = p.id
        ORDER BY said_at DESC) AS impression,
       (SELECT group_concat(field || ': ' || value, '; ') FROM profile
        WHERE chat_id = c.id AND person_id = p.id AND ended_at IS NULL AND NOT EXISTS (
            SELECT 1 FROM memory WHERE id = profile.memory_id AND ifnull(ended_at, archived_at) IS NOT NULL
        )) AS profile,
       p.opted_out, m.chat_id, m.person_id
FROM member m JOIN browse_chats c ON c.id = m.chat_id JOIN person p ON p.id = m.person_id;

CREATE VIEW browse_messages AS
SELECT m.id, datetime(m.sent_at, 'unixepoch', 'localtime') AS time, c.chat,
       coalesce(nullif(n.name, ''), p.external_id, '(bot)') AS speaker, m.text, m.chat_id, m.person_id
FROM message m LEFT JOIN browse_chats c ON c.id = m.chat_id LEFT JOIN person p ON p.id = m.person_id
LEFT JOIN member n ON n.chat_id = m.chat_id AND n.person_id = m.person_id;

CREATE VIEW browse_memories AS
SELECT m.id, datetime(m.said_at, 'unixepoch', 'localtime') AS time, c.chat, m.kind,
       (SELECT name FROM browse_people WHERE chat_id = c.id AND person_id = m.subject_id) AS about,
       (SELECT name FROM browse_people WHERE chat_id = c.id AND person_id = m.speaker_id) AS said_by,
       m.text,
       CASE WHEN m.archived_at THEN 'forgotten' WHEN m.wrong THEN 'wrong' WHEN m.ended_at THEN 'ended'
            WHEN m.expires_at <= CAST(strftime('%s', 'now') AS INTEGER) THEN 'expired'
            ELSE 'current' END AS state,
       m.confidence, m.source, m.recalls, m.chat_id
FROM memory m LEFT JOIN browse_chats c ON c.id = m.chat_id;

CREATE VIEW browse_graph AS
SELECT e.id, datetime(e.said_at, 'unixepoch', 'localtime') AS time, c.chat,
       s.name AS source, e.relation, t.name AS target, e.weight, e.chat_id
FROM edge e JOIN node s ON s.id = e.source_id JOIN node t ON t.id = e.target_id
LEFT JOIN browse_chats c ON c.id = e.chat_id;

CREATE VIEW browse_style AS
SELECT 'expression' AS kind, e.id, datetime(e.said_at, 'unixepoch', 'localtime') AS time, c.chat,
       e.style AS phrase, e.situation AS meaning, e.count, e.review, e.chat_id
FROM expression e LEFT JOIN browse_chats c ON c.id = e.chat_id
UNION ALL
SELECT 'jargon', j.id, datetime(j.said_at, 'unixepoch', 'localtime'), c.chat,
       j.term, j.meaning, j.count, j.review, j.chat_id
FROM jargon j LEFT JOIN browse_chats c ON c.id = j.chat_id;

CREATE VIEW browse_decisions AS
SELECT d.id, datetime(d.decided_at, 'unixepoch', 'localtime') AS time, c.chat, d.mode, d.signals,
       d.outcome, d.topic, d.reason, (SELECT text FROM message WHERE id = d.said_id) AS said, d.chat_id
FROM decision d LEFT JOIN browse_chats c ON c.id = d.chat_id;

CREATE VIEW browse_spending AS
SELECT day, purpose, calls, failures, input_tokens + output_tokens AS tokens FROM spending;


-- Derived: the search index ---------------------------------------------------------------------

-- Rows whose index entries are out of date. Triggers touch only plain tables, so that any SQLite
-- can edit the file; Amber works through this queue before each reply, and every few seconds.
CREATE TABLE dirty (
    id      INTEGER PRIMARY KEY,
    item    TEXT NOT NULL, -- 'message' or 'memory'
    item_id INTEGER NOT NULL,
    same_text INTEGER NOT NULL DEFAULT 0 -- 1: only its terms are out of date, and its vector stays
);

-- What a changed or deleted message said, until its terms have been taken out of the index.
CREATE TABLE former_text (
    message_id INTEGER PRIMARY KEY,
    text       TEXT NOT NULL
);

CREATE TRIGGER message_insert_noted AFTER INSERT ON message BEGIN
    INSERT INTO dirty (item, item_id) VALUES ('message', new.id);
END;

CREATE TRIGGER message_update_noted
AFTER UPDATE OF id, chat_id, person_id, sent_at, text, persona ON message BEGIN
    INSERT INTO dirty (item, item_id) VALUES ('message', old.id), ('message', new.id);
    INSERT INTO former_text SELECT old.id, old.text
    WHERE NOT EXISTS (SELECT 1 FROM former_text WHERE message_id = old.id);
END;

CREATE TRIGGER message_delete_noted AFTER DELETE ON message BEGIN
    INSERT INTO dirty (item, item_id) VALUES ('message', old.id);
    INSERT INTO former_text SELECT old.id, old.text
    WHERE NOT EXISTS (SELECT 1 FROM former_text WHERE message_id = old.id);
END;

CREATE TRIGGER withheld_insert_noted AFTER INSERT ON withheld BEGIN
    INSERT INTO dirty (item, item_id) VALUES ('message', new.message_id);
    INSERT INTO dirty (item, item_id, same_text)
    SELECT item, item_id, 1 FROM evidence WHERE message_id = new.message_id AND +item = 'memory';
    UPDATE roll SET edition = random() WHERE chat_id = (SELECT chat_id FROM message WHERE id = new.message_id);
END;

CREATE TRIGGER withheld_delete_noted AFTER DELETE ON withheld BEGIN
    INSERT INTO dirty (item, item_id) VALUES ('message', old.message_id);
    INSERT INTO dirty (item, item_id, same_text)
    SELECT item, item_id, 1 FROM evidence WHERE message_id = old.message_id AND +item = 'memory';
    UPDATE roll SET edition = random() WHERE chat_id = (SELECT chat_id FROM message WHERE id = old.message_id);
END;

CREATE TRIGGER memory_insert_noted AFTER INSERT ON memory BEGIN
    INSERT INTO dirty (item, item_id) VALUES ('memory', new.id);
END;

CREATE TRIGGER memory_update_noted
AFTER UPDATE OF id, chat_id, subject_id, said_at, text, keywords, cues, topics, persona, archived_at, wrong
ON memory
BEGIN
    INSERT INTO dirty (item, item_id) VALUES ('memory', old.id), ('memory', new.id);
END;

CREATE TRIGGER memory_delete_noted AFTER DELETE ON memory BEGIN
    INSERT INTO dirty (item, item_id) VALUES ('memory', old.id);
END;

-- One searchable message or memory. The key is chat_id << 33 | is_memory << 32 | position, so a
-- chat is one range of keys, and consecutive turns have consecutive keys.
CREATE TABLE entry (
    key       INTEGER PRIMARY KEY,
    item      TEXT NOT NULL,
    item_id   INTEGER NOT NULL,
    person_id INTEGER,                   -- a message's speaker, a memory's subject
    persona   TEXT NOT NULL,
    said_at   INTEGER NOT NULL,
    traits    INTEGER NOT NULL,           -- bits, such as "asks something"; see recall/entries.py
    topics    INTEGER NOT NULL,           -- how many of its terms are worth searching for
    tokens    INTEGER NOT NULL,
    space     INTEGER NOT NULL DEFAULT 0, -- the vector_space it was embedded in; 0: none yet
    checksum  INTEGER NOT NULL DEFAULT 0  -- of its terms
);

CREATE UNIQUE INDEX entry_of_message ON entry (item_id) WHERE item = 'message';
CREATE UNIQUE INDEX entry_of_memory ON entry (item_id) WHERE item = 'memory';
CREATE INDEX entry_by_space ON entry (space DESC, said_at);

-- The keys that each search term finds. Amber splits and stems the terms, and ranks within one chat.
-- It keeps no copy of them, which would take a third of the file: a message's follow from its text.
CREATE VIRTUAL TABLE entry_terms USING fts5 (terms, content = '', tokenize = 'ascii', detail = none);

-- A memory's do stand here, since a reply goes through all of a person's.
CREATE TABLE memory_terms (
    key   INTEGER PRIMARY KEY,
    terms TEXT NOT NULL
);

-- An embedding model. Only the newest row is in use; vectors of other spaces await replacement.
CREATE TABLE vector_space (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    model      TEXT NOT NULL,
    dimensions INTEGER NOT NULL,
    mean       TEXT -- JSON; subtracted from every vector, once there are enough to measure it
);

-- An entry's vector, a signed byte for each dimension.
CREATE TABLE vector (
    key   INTEGER PRIMARY KEY,
    bytes BLOB NOT NULL
);

-- Its signs alone, which are scanned first. Only the space in use has them.
CREATE TABLE vector_signs (
    key  INTEGER PRIMARY KEY,
    bits BLOB NOT NULL
);
