-- Writing imported records. A time of 0 means that the source gave none.

-- name: known_platforms
-- Chats and people whose id is in use on one platform only.
-- Scans: once an import.
SELECT kind, external_id, min(platform)
FROM (SELECT kind, external_id, platform FROM chat
      UNION SELECT 'private', external_id, platform FROM person)
GROUP BY kind, external_id HAVING count(*) = 1;

-- name: opted_out
-- Unscoped: a yes or no. A nickname is enough to keep something out, though never to put it in.
SELECT EXISTS (SELECT 1 FROM person WHERE platform = :platform AND external_id = :id AND opted_out)
    OR :id = '' AND EXISTS (
        SELECT 1 FROM (SELECT person_id FROM member WHERE chat_id = :chat AND name = :name
                       UNION ALL
                       SELECT person_id FROM past_name WHERE chat_id = :chat AND name = :name)
        CROSS JOIN person ON id = person_id WHERE opted_out);

-- name: was_retracted
SELECT 1 FROM retraction WHERE chat_id = :chat AND external_id = :id AND :at <= retracted_at + 60;

-- name: is_seen
-- Unscoped: a yes or no.
SELECT 1 FROM member m WHERE chat_id = :chat AND person_id = :person AND seen_at >= :at
  AND (:name IN ('', name) OR EXISTS (SELECT 1 FROM past_name n WHERE n.chat_id = :chat
                                      AND n.person_id = :person AND n.name = :name AND used_at >= :at));

-- name: name_chat
UPDATE chat SET name = :name WHERE id = :chat AND name = '';

-- name: last_message
SELECT ifnull(max(id), 0) FROM message;

-- name: around
-- Unscoped: compared with imported lines, and shown to nobody.
SELECT person_id, sent_at, text FROM message
WHERE chat_id = :chat AND sent_at > :after AND sent_at <= :until AND +id <= :last ORDER BY sent_at, id;

-- name: has_message
-- Unscoped: a yes or no. With the platform's own id, an edited message is still the same one.
SELECT 1 FROM message INDEXED BY message_by_external_id
WHERE chat_id = :chat AND external_id = :id AND sent_at = :at AND (:live OR text = :text);

-- name: add_message
-- Unscoped: writes only. A file's numbering holds for that file, whose row is the latest.
INSERT INTO message (chat_id, person_id, sent_at, text, external_id, reply_to, digest)
VALUES (:chat, :person, :at, :text, :id,
        (SELECT max(id) FROM message INDEXED BY message_by_external_id
         WHERE chat_id = :chat AND external_id = :quoted AND sent_at <= :at), 'held');

-- name: memories
-- Unscoped: compared with imported ones. Ended and forgotten ones count, so they stay that way.
SELECT id, text, subject_id FROM memory WHERE chat_id = :chat;

-- name: add_memory
INSERT INTO memory (chat_id, persona, kind, text, keywords, subject_id, confidence, source, said_at,
                    expires_at, archived_at)
VALUES (:chat, :persona, :kind, :text, :keywords, :person, :confidence, :importer, :at,
        :expires_at, iif(:archived, :now, NULL))
RETURNING id;

-- name: sent_at
-- Unscoped: ids, within the chat written to.
SELECT m.id FROM json_each(:times) t
CROSS JOIN message m ON m.chat_id = :chat AND m.sent_at BETWEEN t.value - 2 AND t.value + 2;

-- name: find_node
-- Unscoped: an id, within the chat written to.
SELECT id FROM node WHERE person_id = :person AND +chat_id = :chat AND persona IN ('', :persona)
UNION ALL
SELECT id FROM node WHERE :person IS NULL AND chat_id = :chat AND name = :name COLLATE NOCASE
  AND person_id IS NULL AND persona IN ('', :persona);

-- name: add_node
INSERT INTO node (chat_id, persona, label, name, person_id, text, confidence, said_at)
VALUES (:chat, :persona, :label, :name, :person, :text, :confidence, :at) RETURNING id;

-- name: add_edge
-- Unscoped: writes only.
INSERT INTO edge (chat_id, persona, source_id, target_id, relation, weight, speaker_id, memory_id, said_at)
SELECT :chat, :persona, :source, :target, :relation, :weight, :person, :memory, :at
WHERE NOT EXISTS (SELECT 1 FROM edge WHERE source_id = :source AND +target_id = :target AND relation = :relation);

-- name: has_better_profile
-- Unscoped: a yes or no. An import replaces only what an earlier import of its kind wrote.
SELECT 1 FROM profile
WHERE chat_id = :chat AND person_id IS :person AND field = :field AND (persona = '' OR :persona IN ('', persona))
  AND (said_at >= :at OR source <> :importer);

-- name: set_profile
-- Unscoped: writes only.
UPDATE profile SET ended_at = :at
WHERE chat_id = :chat AND person_id IS :person AND field = :field AND persona = :persona AND ended_at IS NULL;

INSERT INTO profile (chat_id, persona, person_id, field, value, confidence, source, said_at)
SELECT :chat, :persona, :person, :field, value, :confidence, :importer, :at FROM json_each(:values);

-- name: add_impression
-- Unscoped: writes only.
UPDATE member SET exchanges = :exchanges WHERE chat_id = :chat AND person_id = :person AND exchanges < :exchanges;

INSERT INTO impression (chat_id, persona, person_id, relationship, text, said_at)
SELECT :chat, :persona, :person, :relationship, :text, :at
WHERE :relationship || :text <> '' AND NOT EXISTS (
    SELECT 1 FROM impression
    WHERE chat_id = :chat AND person_id = :person AND (persona = '' OR :persona IN ('', persona)));

INSERT INTO favour (person_id, persona, value, changed_at)
SELECT :person, :persona, :favour, :at
WHERE :favour IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM favour WHERE person_id = :person AND (persona = '' OR :persona IN ('', persona)));

-- name: is_vetoed
SELECT 1 FROM style_veto WHERE chat_id = :chat AND fingerprint = :fingerprint;

-- name: add_expression
-- Unscoped: writes only.
INSERT INTO expression (chat_id, situation, style, emotion, count, review, said_at)
SELECT :chat, :about, :text, :emotion, :uses, :review, :at
WHERE NOT EXISTS (SELECT 1 FROM expression WHERE chat_id = :chat AND style = :text);

-- name: add_jargon
-- Unscoped: writes only.
INSERT INTO jargon (chat_id, term, meaning, count, review, said_at)
SELECT :chat, :text, :about, :uses, :review, :at
WHERE NOT EXISTS (SELECT 1 FROM jargon WHERE chat_id = :chat AND term = :text);

-- name: add_switch
INSERT OR IGNORE INTO proactive (chat_id, enabled, willingness) VALUES (:chat, :enabled, :willingness);

-- name: queue
-- Unscoped: writes only.
DELETE FROM import_run WHERE source = :source AND ended_at IS NOT NULL;
INSERT INTO import_run (source, options, session) VALUES (:source, :options, :session) RETURNING id;

-- name: runs
-- Unscoped: for admins, in private and on the page.
SELECT * FROM import_run ORDER BY id;

-- name: progress
UPDATE import_run SET done = :done, total = :total WHERE id = :id;

-- name: end
UPDATE import_run SET ended_at = :now, failed = :failed, result = :result, options = '{}', session = ''
WHERE id = :id;
