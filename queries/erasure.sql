-- name: ask
INSERT INTO erasure (area, platform, kind, chat, person, message, since, rows_gone)
VALUES (:area, :platform, :kind, :chat, :person, :message, :since, :rows_gone);

-- name: pending
SELECT * FROM erasure ORDER BY id;

-- name: rows_gone
UPDATE erasure SET rows_gone = 1 WHERE id = :id;

-- name: done
-- A provider's error may repeat what was erased, though not a line that was only just retracted.
DELETE FROM fault WHERE EXISTS (SELECT 1 FROM erasure WHERE id <= :last AND message IS NULL
                                AND area NOT IN ('optout', 'optin'));
DELETE FROM erasure WHERE id <= :last;

-- name: sent_at
-- Unscoped: a time, for choosing among copies.
SELECT m.sent_at FROM chat c JOIN message m ON m.chat_id = c.id
WHERE c.platform = :platform AND c.kind = :kind AND c.external_id = :chat AND m.external_id = :message
ORDER BY m.id DESC LIMIT 1;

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

-- name: delete_answers
-- Unscoped: writes only. The bot's answer to a retracted message may repeat it.
DELETE FROM message WHERE +person_id IS NULL AND reply_to IN (
    SELECT m.id FROM chat c CROSS JOIN message m INDEXED BY message_by_external_id ON m.chat_id = c.id
    WHERE c.kind = :kind AND c.external_id = :chat AND m.external_id = :message AND m.sent_at >= :since
      AND c.platform NOT IN (SELECT value FROM json_each(:others))
);

-- name: names
-- Unscoped: what to look for. A name of one character would be found everywhere.
-- A name counts from when it was taken, or a member could rename to a common word and erase the past.
WITH borne (chat_id, name, used_at) AS (
    SELECT chat_id, name, seen_at FROM member WHERE person_id = :person AND chat_id = ifnull(:chat, chat_id)
    UNION
    SELECT n.chat_id, n.name, n.used_at FROM member m CROSS JOIN past_name n USING (chat_id, person_id)
    WHERE m.person_id = :person AND m.chat_id = ifnull(:chat, m.chat_id)
)
SELECT chat_id, name, coalesce(
    lag(used_at) OVER (PARTITION BY chat_id ORDER BY used_at),
    (SELECT min(sent_at) FROM message WHERE person_id = :person AND +chat_id = borne.chat_id), used_at)
FROM borne WHERE length(name) > 1;

-- name: summaries_naming
-- Unscoped: read to be deleted.
SELECT id, text FROM memory WHERE chat_id = :chat AND kind = 'summary' AND said_at >= :since
  AND instr(lower(text), lower(:name));

-- name: bot_lines_naming
-- Unscoped: read to be deleted.
SELECT id, text FROM message INDEXED BY message_by_person
WHERE person_id IS NULL AND chat_id = :chat AND sent_at >= :since AND instr(lower(text), lower(:name));

-- name: delete_messages
-- Unscoped: writes only.
DELETE FROM message WHERE id IN (SELECT value FROM json_each(:ids));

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

-- name: carry_choice
-- Scans: people, in a snapshot. It may be from before the person was first seen.
INSERT OR IGNORE INTO person (platform, external_id) SELECT :platform, :person WHERE :area = 'optout';
UPDATE person SET opted_out = :area = 'optout'
WHERE external_id = :person AND platform NOT IN (SELECT value FROM json_each(:others));

-- name: name
SELECT m.name FROM person p CROSS JOIN visible_member m ON m.person_id = p.id
WHERE p.platform = :platform AND p.external_id = :person ORDER BY m.seen_at DESC LIMIT 1;

-- name: platforms_of
-- Scans: people, once for each command.
SELECT platform FROM person WHERE NOT :group AND external_id = :key
UNION ALL
SELECT platform FROM chat WHERE :group AND kind = 'group' AND external_id = :key;


-- Deleting from the keyword index only adds a marker. The terms go when its segments are merged.

-- name: is_small
-- Scans: at most 3,000 entries.
-- Unscoped: a yes or no.
SELECT count(*) < 3000 FROM (SELECT 1 FROM entry LIMIT 3000);

-- name: rewrite_terms
INSERT INTO entry_terms (entry_terms) VALUES ('rebuild');

-- name: start_merge
-- Unscoped: writes only.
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
UPDATE message SET text = '', digest = 'expired'
WHERE id > :after AND id <= :last AND sent_at < :before AND text <> '';

-- name: window_end
SELECT max(id) FROM (SELECT id FROM message WHERE id > :after ORDER BY id LIMIT :limit);
