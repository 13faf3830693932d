-- name: ask
INSERT INTO erasure (area, platform, kind, chat, person, message, since, rows_gone)
VALUES (:area, :platform, :kind, :chat, :person, :message, :since, :rows_gone);

-- name: pending
SELECT * FROM erasure ORDER BY id;

-- name: rows_gone
UPDATE erasure SET rows_gone = 1 WHERE id = :id;

-- name: done
-- A provider's error may repeat what was erased, though not a line that was only just retracted.
DELETE FROM fault WHERE EXISTS (SELECT 1 FROM erasure WHERE id <= :last AND message IS NULL);
DELETE FROM erasure WHERE id <= :last;

-- name: sent_at
-- Unscoped: a time, for choosing among copies.
SELECT m.sent_at FROM chat c JOIN message m ON m.chat_id = c.id
WHERE c.platform = :platform AND c.kind = :kind AND c.external_id = :chat AND m.external_id = :message
ORDER BY m.id DESC LIMIT 1;

-- name: platforms
SELECT platform FROM chat UNION SELECT platform FROM person;

-- name: chats
-- A copy may know a platform by an earlier name, so only the names of :others are ruled out.
SELECT id FROM chat WHERE kind = :kind AND external_id = :chat
  AND platform NOT IN (SELECT value FROM json_each(:others));

-- name: people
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
WHERE m.person_id = :person AND m.chat_id = ifnull(:chat, m.chat_id) AND +e.item = 'memory';

-- name: delete_memories
DELETE FROM memory WHERE id IN (SELECT value FROM json_each(:ids));

-- name: pass_over
-- Unscoped: writes only. What still awaits its digest would bring back what is being cleared.
UPDATE message SET digest = 'done' WHERE id IN (
    SELECT m.id FROM chat c CROSS JOIN message m ON m.chat_id = c.id
    WHERE c.id = ifnull(:chat, c.id) AND m.digest = 'waiting' AND m.digest <> 'done'
      AND (:person IS NULL OR m.person_id = :person)
    LIMIT :limit
)
RETURNING 1;

-- name: set_opted_out
UPDATE person SET opted_out = :out WHERE id = :person;

-- name: platforms_of
SELECT platform FROM person WHERE NOT :group AND external_id = :key
UNION ALL
SELECT platform FROM chat WHERE :group AND kind = 'group' AND external_id = :key;


-- Deleting from the keyword index only adds a marker. The terms go when its segments are merged.

-- name: is_small
-- Unscoped: a yes or no.
SELECT count(*) < 3000 FROM (SELECT 1 FROM entry LIMIT 3000);

-- name: rewrite_terms
INSERT INTO entry_terms (entry_terms) VALUES ('rebuild');

-- name: start_merge
-- FTS5 drops markers only when it merges segments of different levels, so a tiny one is added.
-- With a larger usermerge, it could stop short while new messages come in.
INSERT INTO entry_terms (entry_terms, rank) VALUES ('usermerge', 2);
INSERT INTO entry_terms (rowid, terms) VALUES (0, 'x');
DELETE FROM entry_terms WHERE rowid = 0;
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
UPDATE message SET text = '', digest = 'set_aside'
WHERE id > :after AND id <= :last AND sent_at < :before AND text <> '';

-- name: window_end
SELECT max(id) FROM (SELECT id FROM message WHERE id > :after ORDER BY id LIMIT :limit);
