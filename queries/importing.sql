-- Writing imported records. A time of 0 means that the source gave none.

-- name: known_platforms
-- Chats and people whose id is in use on one platform only.
-- Scans: once an import.
SELECT kind, external_id, min(platform)
FROM (SELECT kind, external_id, platform FROM chat
      UNION SELECT 'private', external_id, platform FROM person)
GROUP BY kind, external_id HAVING count(*) = 1;

-- name: groups
SELECT external_id, platform, name FROM chat WHERE kind = 'group';

-- name: chat
SELECT id, name FROM chat WHERE platform = :platform AND kind = :kind AND external_id = :id
ORDER BY account <> '', id LIMIT 1;

-- name: member_name
-- Unscoped: for the admin's preview of an import into this chat.
SELECT m.name FROM chat c CROSS JOIN person p ON p.platform = c.platform AND p.external_id = :id
CROSS JOIN member m ON m.chat_id = c.id AND m.person_id = p.id WHERE c.id = :chat;

-- name: opted_out
-- Unscoped: a yes or no. A nickname is enough to keep something out, though never to put it in.
SELECT EXISTS (SELECT 1 FROM person
               WHERE platform = :platform AND external_id = iif(:id = '', :name, :id) AND opted_out)
    OR :id = '' AND EXISTS (
        SELECT 1 FROM (SELECT person_id FROM member WHERE chat_id = :chat AND name = :name
                       UNION ALL
                       SELECT person_id FROM past_name WHERE chat_id = :chat AND name = :name)
        CROSS JOIN person ON id = person_id WHERE opted_out);

-- name: anyone_opted_out
-- Opting out leaves no trace of a person's groups.
SELECT EXISTS (SELECT 1 FROM person WHERE platform = :platform AND opted_out);

-- name: last_erasure
-- Scans: tombstones, once for each chat of an import.
SELECT ifnull(max(erased_at), 0) FROM tombstone;

-- name: retractions
SELECT external_id, retracted_at FROM retraction WHERE chat_id = :chat;

-- name: withheld
-- Unscoped: compared with imported lines, and shown to nobody. Scans: once for each chat of an import.
SELECT DISTINCT m.person_id, ifnull(p.external_id GLOB 'nick:*', 0), CAST(m.text AS TEXT)
FROM withheld w CROSS JOIN message m ON m.id = w.message_id LEFT JOIN person p ON p.id = m.person_id
WHERE m.chat_id = :chat;

-- name: first_heard
-- Unscoped: a time.
SELECT sent_at FROM message WHERE chat_id = :chat AND digest <> 'held' AND +external_id NOT GLOB 'file:*'
ORDER BY sent_at LIMIT 1;

-- name: first_heard_anywhere
-- Unscoped: a time. Scans: only until the first line that was not imported.
SELECT sent_at FROM message WHERE digest <> 'held' ORDER BY id LIMIT 1;

-- name: last_heard
-- Unscoped: times. Only a group that Amber has heard by itself has a session.
SELECT * FROM (
    SELECT platform, external_id, (SELECT max(sent_at) FROM message WHERE chat_id = chat.id) AS heard_at
    FROM served_chat chat WHERE kind = 'group' AND session <> ''
) WHERE heard_at > :after;

-- name: lose_touch
-- Unscoped: writes only. The group's next message brings its session back.
UPDATE chat SET session = '' WHERE kind = 'group' AND session <> '' AND id NOT IN (SELECT id FROM served_chat);

-- name: is_seen
-- Unscoped: a yes or no.
SELECT 1 FROM member m WHERE chat_id = :chat AND person_id = :person AND seen_at >= :at
  AND (:name IN ('', name) OR EXISTS (SELECT 1 FROM past_name n WHERE n.chat_id = :chat
                                      AND n.person_id = :person AND n.name = :name AND used_at >= :at));

-- name: name_chat
UPDATE chat SET name = :name WHERE id = :chat AND name = '' AND :name <> '';

-- name: last_message
SELECT ifnull(max(id), 0) FROM message;

-- name: window_end
-- Unscoped: a time.
SELECT sent_at FROM message WHERE chat_id = :chat AND sent_at > :after AND +id <= :last
ORDER BY sent_at LIMIT 1 OFFSET :lines;

-- name: around
-- Unscoped: compared with imported lines, and shown to nobody.
SELECT m.id, m.person_id, m.sent_at, CAST(m.text AS TEXT), m.external_id,
       p.external_id GLOB 'nick:*', m.external_id GLOB 'file:turn:*'
FROM message m LEFT JOIN person p ON p.id = m.person_id
WHERE m.chat_id = :chat AND m.sent_at > :after AND m.sent_at <= :until AND +m.id <= :last
ORDER BY m.sent_at, m.id;

-- name: exchanges
-- Unscoped: as `around`. Over a long time, only talk with the bot can be a turn of AstrBot's.
SELECT m.id, m.person_id, m.sent_at, CAST(m.text AS TEXT), m.external_id,
       p.external_id GLOB 'nick:*', m.external_id GLOB 'file:turn:*'
FROM message m LEFT JOIN person p ON p.id = m.person_id
WHERE m.chat_id = :chat AND m.sent_at > :after AND m.sent_at <= :until AND +m.id <= :last
  AND (:until - :after < 3600 OR m.to_bot OR m.person_id IS NULL)
ORDER BY m.sent_at, m.id;

-- name: has_message
-- Unscoped: a yes or no. Platforms reuse ids, but not for one speaker.
SELECT 1 FROM message INDEXED BY message_by_external_id
WHERE chat_id = :chat AND external_id = :id AND (person_id IS :person OR :id GLOB 'file:turn:*');

-- name: add_messages
-- Unscoped: writes only. One statement for them all takes a third of the time.
INSERT INTO message (chat_id, digest, person_id, sent_at, text, external_id, to_bot, persona)
SELECT :chat, :digest, value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5
FROM jsonb_each(:lines) ORDER BY key;

-- name: link_reply
-- Unscoped: writes only. A file's numbering holds for that file, whose row is the latest.
UPDATE message AS m SET reply_to = (
    SELECT max(id) FROM message INDEXED BY message_by_external_id
    WHERE chat_id = m.chat_id AND external_id = :quoted AND sent_at <= m.sent_at AND id < m.id)
WHERE id = :id;

-- name: attribute_message
-- Unscoped: writes only.
UPDATE message SET person_id = :person WHERE id = :id;

-- name: drop_message
-- Unscoped: writes only.
DELETE FROM message WHERE id = :id;

-- name: drop_misplaced
-- Unscoped: writes only. Imported lines with the very time and text of a private one. Where the
-- time has no seconds, a short text may be a coincidence.
DELETE FROM message WHERE id IN (
    SELECT m.id FROM chat c CROSS JOIN json_each(:lines) line
    CROSS JOIN message m ON m.chat_id = c.id AND m.sent_at = line.value ->> 0 AND m.text = line.value ->> 1
    WHERE c.platform = :platform AND c.kind = 'group' AND m.persona = ''
      AND (m.external_id GLOB 'file:*' OR m.external_id IS NULL) AND (m.sent_at % 60 OR length(m.text) > 4));

-- name: memories
-- Unscoped: compared with imported ones. Ended and forgotten ones count, so they stay that way.
SELECT id, text, subject_id FROM memory WHERE chat_id = :chat;

-- name: add_memory
INSERT INTO memory (chat_id, persona, kind, text, keywords, subject_id, confidence, source, said_at,
                    began_at, expires_at, archived_at, archived_as)
VALUES (:chat, :persona, :kind, :text, :keywords, :person, :confidence, :importer, :at,
        iif(:kind = 'summary', :at, NULL), :expires_at, iif(:archived, :now, NULL), iif(:archived, 'unused', NULL))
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

-- name: is_new
SELECT NOT EXISTS (SELECT 1 FROM chat);

-- name: runs
-- Unscoped: for admins, in private and on the page.
SELECT * FROM import_run ORDER BY id;

-- name: progress
UPDATE import_run SET done = :done, total = :total WHERE id = :id;

-- name: end
UPDATE import_run SET ended_at = :now, failed = :failed, result = :result, options = '{}', session = ''
WHERE id = :id;
