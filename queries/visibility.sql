-- Who may see what. This file is the only place that decides it.
--
-- `look` fills `sight` for one viewer, and the visible_* views show what is in sight. Every other
-- query reads through those views, or says in an "Unscoped:" comment why it shows nothing to a chat.

-- name: install
CREATE TEMP TABLE sight (
    area      TEXT NOT NULL,    -- memory, profile or style
    chat_id   INTEGER NOT NULL,
    person_id INTEGER,          -- only what is this person's; NULL: all of the chat
    persona   TEXT,             -- only what is this persona's; NULL: any
    PRIMARY KEY (area, chat_id)
) WITHOUT ROWID;

-- One row: who is looking.
CREATE TEMP TABLE viewer (chat_id INTEGER, persona TEXT, everything INTEGER, alone INTEGER);

CREATE TEMP VIEW visible_chat AS
SELECT * FROM chat WHERE id IN (SELECT chat_id FROM sight);

CREATE TEMP VIEW visible_member AS
SELECT m.* FROM member m
JOIN sight s ON s.area = 'memory' AND s.chat_id = m.chat_id
WHERE s.person_id IS NULL OR s.person_id = m.person_id;

CREATE TEMP VIEW visible_past_name AS
SELECT n.* FROM past_name n
JOIN sight s ON s.area = 'profile' AND s.chat_id = n.chat_id
WHERE s.person_id IS NULL OR s.person_id = n.person_id;

CREATE TEMP VIEW visible_message AS
SELECT m.* FROM message m
JOIN sight s ON s.area = 'memory' AND s.chat_id = m.chat_id
WHERE (s.person_id IS NULL OR s.person_id = m.person_id)
  AND (s.persona IS NULL OR m.persona IN ('', s.persona))
  AND m.digest <> 'set_aside';

CREATE TEMP VIEW visible_memory AS
SELECT m.* FROM memory m
JOIN sight s ON s.area = 'memory' AND s.chat_id = m.chat_id
WHERE (s.person_id IS NULL OR s.person_id = m.subject_id)
  AND (s.persona IS NULL OR m.persona IN ('', s.persona));

CREATE TEMP VIEW visible_entry AS
SELECT e.* FROM entry e
CROSS JOIN sight s ON s.area = 'memory' AND s.chat_id = e.key >> 33
WHERE (s.person_id IS NULL OR s.person_id = e.person_id)
  AND (s.persona IS NULL OR e.persona IN ('', s.persona));

CREATE TEMP VIEW visible_node AS
SELECT n.* FROM node n
JOIN sight s ON s.area = 'memory' AND s.chat_id = n.chat_id
WHERE s.person_id IS NULL AND (s.persona IS NULL OR n.persona IN ('', s.persona));

CREATE TEMP VIEW visible_edge AS
SELECT e.* FROM edge e
JOIN sight s ON s.area = 'memory' AND s.chat_id = e.chat_id
WHERE s.person_id IS NULL AND (s.persona IS NULL OR e.persona IN ('', s.persona));

-- A person's own choice to share is the one way that anything leaves a private chat.
CREATE TEMP VIEW visible_profile AS
SELECT p.* FROM viewer v CROSS JOIN profile p
WHERE (v.persona IS NULL OR p.persona IN ('', v.persona))
  AND (EXISTS (SELECT 1 FROM sight s WHERE s.area = 'profile' AND s.chat_id = p.chat_id
               AND (s.person_id IS NULL OR s.person_id = p.person_id))
       OR NOT v.alone
          AND EXISTS (SELECT 1 FROM person WHERE id = p.person_id AND shares_profile)
          AND EXISTS (SELECT 1 FROM member WHERE chat_id = v.chat_id AND person_id = p.person_id));

CREATE TEMP VIEW visible_impression AS
SELECT i.* FROM impression i
JOIN sight s ON s.area = 'profile' AND s.chat_id = i.chat_id
WHERE (s.person_id IS NULL OR s.person_id = i.person_id)
  AND (s.persona IS NULL OR i.persona IN ('', s.persona));

-- The part of an impression that follows a person out of a group: no free text.
CREATE TEMP VIEW visible_standing AS
SELECT i.person_id, i.relationship, i.traits, i.said_at, i.chat_id IS v.chat_id AS here
FROM viewer v CROSS JOIN impression i JOIN chat c ON c.id = i.chat_id
WHERE (v.everything OR c.id = v.chat_id OR c.kind = 'group')
  AND (v.persona IS NULL OR i.persona IN ('', v.persona));

CREATE TEMP VIEW visible_favour AS
SELECT f.* FROM viewer v CROSS JOIN favour f WHERE v.persona IS NULL OR f.persona IN ('', v.persona);

CREATE TEMP VIEW visible_expression AS
SELECT e.* FROM expression e
JOIN sight s ON s.area = 'style' AND s.chat_id = e.chat_id
WHERE s.person_id IS NULL AND (s.persona IS NULL OR e.persona IN ('', s.persona));

CREATE TEMP VIEW visible_jargon AS
SELECT j.* FROM jargon j
JOIN sight s ON s.area = 'style' AND s.chat_id = j.chat_id
WHERE s.person_id IS NULL AND (s.persona IS NULL OR j.persona IN ('', s.persona));

-- Expressions and jargon in one shape. The note is a situation or a meaning.
CREATE TEMP VIEW visible_style AS
SELECT 'expression' AS kind, id, chat_id, style AS phrase, situation AS note, emotion,
       count, review, said_at, tried_at, asked_at FROM visible_expression
UNION ALL
SELECT 'jargon', id, chat_id, term, meaning, '', count, review, said_at, tried_at, asked_at
FROM visible_jargon;

-- name: blind
DELETE FROM sight;
DELETE FROM viewer;

-- name: look
-- Unscoped: this is the rule itself.
-- :pools maps each area to its pools; a pool lists groups as "id", "platform:id" or "*".
DELETE FROM sight;
DELETE FROM viewer;
INSERT INTO viewer VALUES (:chat, :persona, :everything, :alone);

WITH area (name, pools) AS (SELECT key, value FROM json_each(:pools)),
here AS (SELECT * FROM chat WHERE id = :chat)
INSERT OR IGNORE INTO sight
-- A chat sees itself.
SELECT area.name, here.id, NULL, :persona FROM here, area
UNION ALL
-- A group sees the groups pooled with it.
SELECT area.name, other.id, NULL, :persona
FROM here CROSS JOIN area CROSS JOIN json_each(area.pools) pool CROSS JOIN chat other
WHERE NOT :alone AND here.kind = 'group' AND other.kind = 'group'
  AND EXISTS (SELECT 1 FROM json_each(pool.value)
              WHERE value IN ('*', here.external_id, here.platform || ':' || here.external_id))
  AND EXISTS (SELECT 1 FROM json_each(pool.value)
              WHERE value IN ('*', other.external_id, other.platform || ':' || other.external_id))
UNION ALL
-- A private chat sees what is its person's own in their groups.
SELECT area.name, other.id, person.id, :persona
FROM here CROSS JOIN person USING (platform, external_id)
CROSS JOIN member ON member.person_id = person.id
CROSS JOIN chat other ON other.id = member.chat_id CROSS JOIN area
WHERE NOT :alone AND here.kind = 'private' AND other.kind = 'group'
UNION ALL
-- An admin, away from any group, sees everything.
SELECT area.name, chat.id, NULL, NULL FROM chat, area WHERE :everything;
