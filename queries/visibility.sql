-- Who may see what. This file is the only place that decides it.
--
-- `look` fills `sight` for one viewer. The visible_* views show what is in sight, less whatever was
-- forgotten or wrong, with secrets masked; the current_* views show what of that is true now.
-- Every other query reads through those, or says in an "Unscoped:" comment why it shows nothing to a
-- chat. The stored_* views keep what is withheld, for restoring it and for the page. A query that
-- reads one says in a "Withheld:" comment why that reaches no model.

-- name: install
CREATE TEMP TABLE sight (
    area      TEXT NOT NULL,    -- memory, profile or style
    chat_id   INTEGER NOT NULL,
    person_id INTEGER,          -- only what is this person's; NULL: all of the chat
    persona   TEXT,             -- only what is this persona's; NULL: any
    PRIMARY KEY (area, chat_id)
) WITHOUT ROWID;

-- One row: who is looking, and when.
CREATE TEMP TABLE viewer (
    chat_id INTEGER, persona TEXT, everything INTEGER, alone INTEGER, password_asker INTEGER, now INTEGER
);

CREATE TEMP VIEW served_chat AS
SELECT * FROM chat WHERE kind = 'unplaced' OR served(platform, external_id, name);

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

CREATE TEMP VIEW unwithheld_evidence AS
SELECT * FROM evidence e WHERE NOT EXISTS (SELECT 1 FROM withheld WHERE message_id = e.message_id);

CREATE TEMP VIEW unwithheld_alias AS
SELECT * FROM alias a
WHERE (EXISTS (SELECT 1 FROM unwithheld_evidence WHERE item = 'alias' AND item_id = a.id)
       OR NOT EXISTS (SELECT 1 FROM evidence WHERE item = 'alias' AND item_id = a.id));

CREATE TEMP VIEW visible_alias AS
SELECT a.* FROM unwithheld_alias a
JOIN sight s ON s.area = 'memory' AND s.chat_id = a.chat_id WHERE s.person_id IS NULL;

-- Messages. A shared password shows in its own chat, and a personal one when its author asks there.

CREATE TEMP VIEW stored_message AS
SELECT m.id, m.chat_id, m.person_id, m.sent_at, m.external_id, m.reply_to, m.to_bot, m.persona, m.digest,
       masked(m.text, m.chat_id = (SELECT chat_id FROM viewer WHERE NOT alone),
              (m.chat_id, m.person_id) = (SELECT chat_id, password_asker FROM viewer)) AS text,
       EXISTS (SELECT 1 FROM withheld WHERE message_id = m.id) AS is_withheld
FROM message m
JOIN sight s ON s.area = 'memory' AND s.chat_id = m.chat_id
WHERE (s.person_id IS NULL OR s.person_id = m.person_id)
  AND (s.persona IS NULL OR m.persona IN ('', s.persona))
  AND m.digest <> 'expired';

CREATE TEMP VIEW visible_message AS
SELECT * FROM stored_message WHERE digest <> 'filtered' AND NOT is_withheld;

-- The lines of the chats in sight that visible_message leaves out: a count made by index subtracts them.
CREATE TEMP VIEW hidden_message AS
SELECT m.id, m.chat_id, m.person_id, m.sent_at FROM withheld w CROSS JOIN message m ON m.id = w.message_id
UNION
SELECT m.id, m.chat_id, m.person_id, m.sent_at FROM sight s CROSS JOIN message m ON m.chat_id = s.chat_id
WHERE s.area = 'memory' AND m.digest IN ('filtered', 'expired') AND m.digest <> 'done'
UNION
SELECT m.id, m.chat_id, m.person_id, m.sent_at FROM sight s CROSS JOIN message m ON m.chat_id = s.chat_id
WHERE s.area = 'memory' AND s.persona IS NOT NULL AND m.persona NOT IN ('', s.persona);

CREATE TEMP VIEW visible_image AS
SELECT i.*, m.persona FROM image i CROSS JOIN visible_message m ON m.id = i.message_id;

-- Memories. Where each stands in its life, whoever is looking. An episode, a pattern and the bot's own
-- words may repeat any of their lines, so they are withheld with the first of those.

CREATE TEMP VIEW memory_life AS
SELECT m.*,
       CASE WHEN m.wrong THEN 'wrong'
            WHEN m.archived_at IS NOT NULL THEN 'archived'
            WHEN m.ended_at IS NOT NULL THEN 'ended'
            WHEN m.expires_at <= (SELECT now FROM viewer) THEN 'expired'
            ELSE 'current' END AS state,
       -- 0 once it has ended. A reader of older lines compares this with their time.
       iif(m.ended_at IS NULL, ifnull(m.expires_at, 1 << 62), 0) AS holds_until,
       m.wrong OR m.archived_at IS NOT NULL OR m.kind IN ('summary', 'pattern', 'own') AND EXISTS (
           SELECT 1 FROM evidence c CROSS JOIN withheld w USING (message_id) WHERE c.item = 'memory' AND c.item_id = m.id
       ) AS is_withheld
FROM memory m;

-- Into a member's private chat goes only what was learned from their own lines alone.
CREATE TEMP VIEW stored_memory AS
SELECT m.id, m.chat_id, m.persona, m.kind, m.keywords, m.subject_id, m.speaker_id, m.confidence, m.source,
       m.said_at, m.event_at, m.expires_at, m.ended_at, m.replaced_by, m.archived_at, m.by_admin, m.lasting,
       m.recalled_at, m.recalls, m.dreamed, m.cues, m.topics, m.vital, m.began_at, m.from_admin, m.wrong,
       m.archived_as, m.withholding_id, m.state, m.holds_until, m.is_withheld,
       masked(m.text, m.chat_id = (SELECT chat_id FROM viewer WHERE NOT alone),
              (m.chat_id, m.speaker_id) = (SELECT chat_id, password_asker FROM viewer)) AS text
FROM memory_life m
JOIN sight s ON s.area = 'memory' AND s.chat_id = m.chat_id
WHERE (s.persona IS NULL OR m.persona IN ('', s.persona))
  AND (s.person_id IS NULL
       OR s.person_id = m.subject_id AND (m.speaker_id = m.subject_id OR m.kind = 'pattern')
          AND m.kind NOT IN ('wish', 'own') AND NOT EXISTS (
              SELECT 1 FROM evidence c CROSS JOIN message l ON l.id = c.message_id
              WHERE c.item = 'memory' AND c.item_id = m.id AND c.role = 'source'
                AND l.person_id IS NOT m.subject_id));

CREATE TEMP VIEW visible_memory AS SELECT * FROM stored_memory WHERE NOT is_withheld;

CREATE TEMP VIEW current_memory AS SELECT * FROM visible_memory WHERE state = 'current';

-- What catching up may tell: nothing by or about someone who has opted out since.
CREATE TEMP VIEW visible_recap_message AS
SELECT m.* FROM visible_message m CROSS JOIN person p ON p.id = m.person_id
WHERE NOT p.opted_out AND NOT EXISTS (
    SELECT 1 FROM mention n CROSS JOIN person o ON o.id = n.person_id
    WHERE n.item = 'message' AND n.item_id = m.id AND o.opted_out);

CREATE TEMP VIEW visible_recap_memory AS
SELECT m.* FROM visible_memory m
WHERE NOT EXISTS (SELECT 1 FROM person WHERE id IN (m.subject_id, m.speaker_id) AND opted_out)
  AND NOT EXISTS (SELECT 1 FROM mention n CROSS JOIN person o ON o.id = n.person_id
                  WHERE n.item = 'memory' AND n.item_id = m.id AND o.opted_out)
  AND NOT EXISTS (SELECT 1 FROM evidence c CROSS JOIN message l ON l.id = c.message_id
                  CROSS JOIN person o ON o.id = l.person_id
                  WHERE c.item = 'memory' AND c.item_id = m.id AND c.role = 'source' AND o.opted_out);

CREATE TEMP VIEW visible_entry AS
SELECT e.* FROM entry e
CROSS JOIN sight s ON s.area = 'memory' AND s.chat_id = e.key >> 33
WHERE (s.persona IS NULL OR e.persona IN ('', s.persona))
  AND (s.person_id IS NULL
       OR s.person_id = e.person_id
          AND (e.item = 'message' OR EXISTS (SELECT 1 FROM visible_memory WHERE id = e.item_id)));

-- The graph. A link follows its memory, and a thing with no description follows its links.

CREATE TEMP VIEW unwithheld_edge AS
SELECT * FROM edge e
WHERE NOT EXISTS (SELECT 1 FROM memory_life WHERE id = e.memory_id AND is_withheld);

CREATE TEMP VIEW visible_edge AS
SELECT e.* FROM unwithheld_edge e
JOIN sight s ON s.area = 'memory' AND s.chat_id = e.chat_id
WHERE s.person_id IS NULL AND (s.persona IS NULL OR e.persona IN ('', s.persona));

CREATE TEMP VIEW current_edge AS
SELECT * FROM visible_edge e
WHERE e.memory_id IS NULL OR EXISTS (SELECT 1 FROM current_memory WHERE id = e.memory_id);

CREATE TEMP VIEW visible_node AS
SELECT n.id, n.chat_id, n.persona, n.label, n.name, n.person_id, masked(n.text) AS text, n.confidence, n.said_at
FROM node n
JOIN sight s ON s.area = 'memory' AND s.chat_id = n.chat_id
WHERE s.person_id IS NULL AND (s.persona IS NULL OR n.persona IN ('', s.persona))
  AND (n.person_id IS NOT NULL OR n.text <> ''
       OR EXISTS (SELECT 1 FROM unwithheld_edge WHERE target_id = n.id)
       OR EXISTS (SELECT 1 FROM unwithheld_edge WHERE source_id = n.id)
       OR NOT EXISTS (SELECT 1 FROM edge WHERE source_id = n.id)
          AND NOT EXISTS (SELECT 1 FROM edge WHERE target_id = n.id));

-- Profiles. A value follows the memory that states it or, if there is none, its lines.

CREATE TEMP VIEW unwithheld_profile AS
SELECT p.id, p.chat_id, p.persona, p.person_id, p.field, masked(p.value) AS value, p.confidence, p.source,
       p.said_at, p.memory_id,
       ifnull(p.ended_at, (SELECT ended_at FROM memory WHERE id = p.memory_id)) AS ended_at
FROM profile p
WHERE CASE WHEN p.memory_id IS NULL THEN NOT EXISTS (
           SELECT 1 FROM evidence c CROSS JOIN withheld w USING (message_id) WHERE c.item = 'profile' AND c.item_id = p.id
             AND c.role = 'source')
      ELSE NOT EXISTS (SELECT 1 FROM memory_life WHERE id = p.memory_id AND is_withheld) END;

-- What follows a person who chooses to share: what they said, less health, money, sexuality and address.
CREATE TEMP VIEW shareable_profile AS
SELECT * FROM unwithheld_profile p
WHERE p.source = 'digest' AND p.field IN (
        'preferred_name', 'birthday', 'occupation', 'interests', 'dislikes',
        'language_style', 'communication_style', 'personality_tags')
  AND EXISTS (SELECT 1 FROM served_chat WHERE id = p.chat_id) AND NOT is_sensitive(p.value);

-- A person's own choice to share is the one way that anything leaves a private chat.
CREATE TEMP VIEW visible_profile AS
SELECT p.* FROM viewer v CROSS JOIN unwithheld_profile p
WHERE (v.persona IS NULL OR p.persona IN ('', v.persona))
  AND (EXISTS (SELECT 1 FROM sight s WHERE s.area = 'profile' AND s.chat_id = p.chat_id
               AND (s.person_id IS NULL OR s.person_id = p.person_id AND p.source = 'digest'))
       OR NOT v.alone
          AND EXISTS (SELECT 1 FROM person WHERE id = p.person_id AND shares_profile)
          AND EXISTS (SELECT 1 FROM visible_member WHERE chat_id = v.chat_id AND person_id = p.person_id)
          AND EXISTS (SELECT 1 FROM shareable_profile WHERE id = p.id));

CREATE TEMP VIEW current_profile AS SELECT * FROM visible_profile WHERE ended_at IS NULL;

-- An impression's sentence stays where it was formed, and may repeat a line that was withheld since.
CREATE TEMP VIEW visible_impression AS
SELECT i.id, i.chat_id, i.persona, i.person_id, i.relationship, i.traits, i.said_at, i.revisions,
       iif(EXISTS (SELECT 1 FROM withholding r CROSS JOIN withheld w ON w.withholding_id = r.id
                   CROSS JOIN evidence c ON c.item = 'impression' AND c.item_id = i.id AND c.message_id = w.message_id
                   WHERE r.asked_at >= i.said_at - 300), '', masked(i.text)) AS text
FROM impression i
JOIN sight s ON s.area = 'profile' AND s.chat_id = i.chat_id
WHERE s.person_id IS NULL AND (s.persona IS NULL OR i.persona IN ('', s.persona));

-- The part of an impression that follows a person out of a group: no free text.
CREATE TEMP VIEW visible_standing AS
SELECT i.person_id, i.relationship, i.traits, i.said_at, i.chat_id IS v.chat_id AS here
FROM viewer v CROSS JOIN impression i CROSS JOIN served_chat c ON c.id = i.chat_id
WHERE (v.everything OR c.id = v.chat_id OR c.kind = 'group')
  AND (v.persona IS NULL OR i.persona IN ('', v.persona));

CREATE TEMP VIEW visible_favour AS
SELECT f.* FROM viewer v CROSS JOIN favour f WHERE v.persona IS NULL OR f.persona IN ('', v.persona);

CREATE TEMP VIEW visible_decision AS
SELECT d.* FROM decision d
JOIN sight s ON s.area = 'memory' AND s.chat_id = d.chat_id
WHERE s.person_id IS NULL AND (s.persona IS NULL OR d.persona = s.persona);

CREATE TEMP VIEW visible_watch AS
SELECT w.* FROM watch w
JOIN sight s ON s.area = 'memory' AND s.chat_id = w.chat_id
WHERE s.person_id IS NULL
  AND (w.decision_id IS NULL OR EXISTS (SELECT 1 FROM visible_decision WHERE id = w.decision_id));

-- Style. A phrase is the group's, and stays while any line that it cites does.

CREATE TEMP VIEW visible_expression AS
SELECT e.* FROM expression e
JOIN sight s ON s.area = 'style' AND s.chat_id = e.chat_id
WHERE s.person_id IS NULL AND (s.persona IS NULL OR e.persona IN ('', s.persona))
  AND (EXISTS (SELECT 1 FROM unwithheld_evidence WHERE item = 'expression' AND item_id = e.id)
       OR NOT EXISTS (SELECT 1 FROM evidence WHERE item = 'expression' AND item_id = e.id));

CREATE TEMP VIEW visible_jargon AS
SELECT j.* FROM jargon j
JOIN sight s ON s.area = 'style' AND s.chat_id = j.chat_id
WHERE s.person_id IS NULL AND (s.persona IS NULL OR j.persona IN ('', s.persona))
  AND (EXISTS (SELECT 1 FROM unwithheld_evidence WHERE item = 'jargon' AND item_id = j.id)
       OR NOT EXISTS (SELECT 1 FROM evidence WHERE item = 'jargon' AND item_id = j.id));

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
INSERT INTO viewer VALUES (:chat, :persona, :everything, :alone, :password_asker, :now);

WITH area (name, pools) AS (SELECT key, value FROM json_each(:pools)),
here AS MATERIALIZED (SELECT * FROM served_chat WHERE id = :chat)
INSERT OR IGNORE INTO sight
-- A chat sees itself.
SELECT area.name, here.id, NULL, :persona FROM here, area
UNION ALL
-- A group sees the groups pooled with it.
SELECT area.name, other.id, NULL, :persona
FROM here CROSS JOIN area CROSS JOIN json_each(area.pools) pool CROSS JOIN served_chat other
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
CROSS JOIN served_chat other ON other.id = member.chat_id CROSS JOIN area
WHERE NOT :alone AND here.kind = 'private' AND other.kind = 'group'
UNION ALL
-- An admin, away from any group, sees everything.
SELECT area.name, chat.id, NULL, NULL FROM chat CROSS JOIN area
WHERE :everything AND (:unserved OR EXISTS (SELECT 1 FROM served_chat WHERE id = chat.id));
