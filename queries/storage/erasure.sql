-- name: ask
INSERT INTO erasure (area, platform, kind, chat, person, found)
VALUES (:area, :platform, :kind, :chat, :person, :found);

-- name: ask_for_row
-- The row has left this file already.
INSERT INTO erasure (area, platform, kind, chat, message, since, row_id, fingerprint, rows_gone)
VALUES (:item, '', :kind, :chat, :retracted, :said_at, :row_id, :fingerprint, 1);

-- name: pending
-- Format 1 filed a retraction under 'messages', and opt-outs here too. Neither may pass for more.
SELECT id, iif(message IS NULL, area, 'message') AS area, platform, kind, chat, person, message, since,
       row_id, fingerprint, found, rows_gone
FROM erasure WHERE area NOT IN ('optout', 'optin') ORDER BY id;

-- name: by_external_id
-- Unscoped: an id. Platforms reuse theirs, so it is the last that was sent at about that time.
SELECT max(id) FROM message WHERE external_id = :message AND abs(sent_at - :since) <= 3600
  AND chat_id IN (SELECT id FROM chat WHERE kind = :kind AND external_id = :chat);

-- name: rows_gone
UPDATE erasure SET rows_gone = 1 WHERE id = :id;

-- name: done
-- A provider's error may repeat what was erased, though not a line that was only just retracted.
DELETE FROM fault WHERE EXISTS (SELECT 1 FROM erasure WHERE id <= :last AND message IS NULL AND found);
DELETE FROM erasure WHERE id <= :last;

-- name: lines
-- Unscoped: read to be deleted.
SELECT m.id, m.chat_id, c.kind, c.external_id AS chat, p.external_id AS person, m.external_id, m.sent_at, m.text,
       m.to_bot OR EXISTS (SELECT 1 FROM message WHERE reply_to = m.id AND +person_id IS NULL) AS opens_turn
FROM message m CROSS JOIN chat c ON c.id = m.chat_id LEFT JOIN person p ON p.id = m.person_id
WHERE m.id IN (SELECT value FROM json_each(:ids));

-- name: answers
-- Unscoped: ids.
SELECT id FROM message WHERE reply_to = :id AND +person_id IS NULL;

-- name: latest_lines
-- Unscoped: ids. A person's last lines, and their last to the bot. The host keeps no more than these.
SELECT id FROM (
    SELECT id FROM message WHERE person_id = :person AND +chat_id IN (SELECT value FROM json_each(:within))
    ORDER BY sent_at DESC LIMIT :limit)
UNION
SELECT id FROM (
    SELECT id FROM message WHERE person_id = :person AND +chat_id IN (SELECT value FROM json_each(:within)) AND to_bot
    ORDER BY sent_at DESC LIMIT :limit);

-- name: bot_lines_about
-- Unscoped: ids.
SELECT DISTINCT m.id FROM mention n CROSS JOIN message m ON m.id = n.item_id
WHERE n.person_id = :person AND +n.item = 'message' AND m.person_id IS NULL
  AND m.chat_id IN (SELECT value FROM json_each(:within));

-- name: delete_message
-- Unscoped: writes only.
DELETE FROM message WHERE reply_to = :id AND +person_id IS NULL;
DELETE FROM message WHERE id = :id;

-- name: delete_memory
-- Unscoped: writes only.
DELETE FROM memory WHERE replaced_by = :id AND archived_as = 'repeat';
DELETE FROM memory WHERE id = :id;

-- name: delete_people
-- Unscoped: writes only.
-- Scans: people, once for each erasure. An opt-out outlasts it.
UPDATE person SET handle = '', shares_profile = 0, check_ins = 0
WHERE opted_out AND (:people IS NULL OR id IN (SELECT value FROM json_each(:people)));
DELETE FROM person WHERE id IN (
    SELECT id FROM person WHERE NOT opted_out AND (:people IS NULL OR id IN (SELECT value FROM json_each(:people)))
    LIMIT :limit
)
RETURNING 1;

-- name: delete_idle_withholdings
-- Scans: requests to forget, once for each erasure.
-- Unscoped: writes only. One that still withholds anyone's line, or any memory, stays.
DELETE FROM withholding WHERE NOT EXISTS (SELECT 1 FROM withheld WHERE withholding_id = withholding.id)
  AND NOT EXISTS (SELECT 1 FROM memory WHERE withholding_id = withholding.id);

-- name: chats_to_relearn
-- Unscoped: ids.
SELECT id FROM chat WHERE EXISTS (
    SELECT 1 FROM message WHERE chat_id = chat.id AND digest IN ('relearn', 'resummarise') AND digest <> 'done');

-- name: every_chat
SELECT id FROM chat;

-- name: nicknames
-- Unscoped: they are hashed.
-- Scans: members and past names, once an erasure.
SELECT c.external_id, n.name
FROM (SELECT chat_id, person_id, name FROM member UNION ALL SELECT chat_id, person_id, name FROM past_name) n
CROSS JOIN chat c ON c.id = n.chat_id
WHERE c.kind = 'group' AND n.name <> '' AND n.person_id IN (SELECT value FROM json_each(:people))
  AND n.chat_id IN (SELECT value FROM json_each(:within));

-- name: memberships
-- Unscoped: ids.
SELECT person_id, chat_id FROM member
WHERE person_id IN (SELECT value FROM json_each(:people)) AND +chat_id IN (SELECT value FROM json_each(:within));

-- name: platforms
-- Scans: chats and people, once for each erasure or export.
SELECT platform FROM chat UNION SELECT platform FROM person;

-- name: chats
-- A copy may know a platform by an earlier name, so only the names of :others are ruled out.
SELECT id FROM chat WHERE kind = :kind AND external_id = :chat
  AND platform NOT IN (SELECT value FROM json_each(:others));

-- name: people
-- Scans: people, once for each erasure.
SELECT id FROM person WHERE external_id = :person
  AND platform NOT IN (SELECT value FROM json_each(:others));

-- name: delete_lines
-- Unscoped: writes only. Some of a person's lines from :after on, with the bot's answers to them.
WITH line AS MATERIALIZED (
    SELECT id FROM message INDEXED BY message_by_person
    WHERE person_id = :person AND sent_at >= :after AND chat_id = ifnull(:chat, chat_id)
    ORDER BY sent_at LIMIT :limit
)
DELETE FROM message WHERE id IN (
    SELECT id FROM line
    UNION ALL
    SELECT m.id FROM line CROSS JOIN message m ON m.reply_to = line.id WHERE +m.person_id IS NULL
)
RETURNING iif(person_id IS NULL, :after, sent_at);

-- name: memories_from
-- Unscoped: ids. Those learned from a person's lines, such as summaries, which name nobody.
SELECT DISTINCT e.item_id FROM message m CROSS JOIN evidence e ON e.message_id = m.id
WHERE m.person_id = :person AND m.chat_id = ifnull(:chat, m.chat_id) AND +e.item = 'memory'
  AND e.role = 'source';

-- name: relearn_others
-- Unscoped: writes only. What others than :person said is learned again.
UPDATE message SET digest = iif(lost.is_summary, 'resummarise', 'relearn') FROM (
    SELECT r.message_id, min(r.is_summary) AS is_summary
    FROM json_each(:ids) i CROSS JOIN relearnable r ON r.memory_id = i.value
    WHERE r.person_id <> :person GROUP BY r.message_id
) lost WHERE id = lost.message_id;

-- name: delete_memories
DELETE FROM memory WHERE id IN (SELECT value FROM json_each(:ids));

-- name: pass_over
-- Unscoped: writes only. What still awaits its digest would bring back what is being cleared.
UPDATE message SET digest = 'done' WHERE id IN (
    SELECT m.id FROM chat c CROSS JOIN message m ON m.chat_id = c.id
    WHERE c.id = ifnull(:chat, c.id) AND m.digest IN ('waiting', 'relearn', 'resummarise') AND m.digest <> 'done'
      AND (:person IS NULL OR m.person_id = :person)
    LIMIT :limit
)
RETURNING 1;

-- name: set_opted_out
UPDATE person SET opted_out = :out WHERE id = :person AND opted_out <> :out RETURNING 1;

-- name: name
SELECT m.name FROM person p CROSS JOIN visible_member m ON m.person_id = p.id
WHERE p.platform = :platform AND p.external_id = :person ORDER BY m.seen_at DESC LIMIT 1;

-- name: platforms_of
-- Scans: people, once for each command.
SELECT platform FROM person WHERE NOT :group AND external_id = :key
UNION ALL
SELECT platform FROM chat WHERE :group AND kind = 'group' AND external_id = :key;

-- name: by_handle
-- Scans: people, once for each command.
SELECT external_id FROM person WHERE platform = :platform AND handle <> '' AND handle = :handle COLLATE NOCASE;


-- Deleting from the keyword index only adds a marker. The terms go when its segments are merged.

-- name: start_merge
-- Unscoped: writes only.
-- FTS5 drops markers only when it merges segments of different levels, so a tiny one is added.
-- With a larger usermerge, it could stop short while new messages come in.
INSERT INTO entry_terms (entry_terms, rank) VALUES ('usermerge', 2);
INSERT INTO entry_terms (rowid, terms) VALUES (0, 'x');
INSERT INTO entry_terms (entry_terms, rowid, terms) VALUES ('delete', 0, 'x');
INSERT INTO entry_terms (entry_terms, rank) VALUES ('merge', -1);

-- name: merge
INSERT INTO entry_terms (entry_terms, rank) VALUES ('merge', 50);


-- name: expire
-- Unscoped: writes only. Of the next messages after the id :after, the old ones go. One that something
-- was learned from leaves an empty row, so that erasing its sender still reaches what was learned.
DELETE FROM message WHERE id > :after AND id <= :last AND sent_at < :before
  AND NOT EXISTS (SELECT 1 FROM evidence WHERE message_id = message.id);
DELETE FROM image WHERE message_id IN (
    SELECT id FROM message WHERE id > :after AND id <= :last AND sent_at < :before
);
UPDATE message SET text = '', digest = 'expired'
WHERE id > :after AND id <= :last AND sent_at < :before AND text <> '';

-- name: last_heard_at
-- Unscoped: a time. Members' lines are dated by the platform, and not by this computer.
-- Scans: from the end, as far as the first member's line.
SELECT sent_at FROM message WHERE +person_id IS NOT NULL ORDER BY id DESC LIMIT 1;

-- name: window_end
SELECT max(id) FROM (SELECT id FROM message WHERE id > :after ORDER BY id LIMIT :limit);
