-- The digest's queue. `digest <> 'done'` is spelled out so that message_unlearned is used.

-- name: queued
-- Unscoped: a count, of at most :limit. A withheld line waits, uncounted, in case it is restored.
SELECT count(*) FROM (
    SELECT 1 FROM message m WHERE chat_id = :chat AND digest = 'waiting' AND digest <> 'done'
      AND NOT EXISTS (SELECT 1 FROM withheld WHERE message_id = m.id)
    LIMIT :limit
);

-- name: in_state
SELECT id, person_id, text, sent_at, to_bot FROM visible_message
WHERE chat_id = :chat AND digest = :state AND digest <> 'done' ORDER BY sent_at, id LIMIT :limit;

-- name: read_before
-- Copies that followed :id within its second are done too, but were never read.
SELECT id, person_id, text, sent_at, to_bot FROM visible_message
WHERE chat_id = :chat AND sent_at BETWEEN :since AND :at AND (sent_at < :at OR +id < :id)
  AND +digest = 'done'
ORDER BY sent_at DESC, id DESC LIMIT :limit;

-- name: characters_read
-- Unscoped: a size. Each line counts for its number and handle as well.
SELECT total(min(length(text), 500) + 6) FROM message
WHERE person_id = :person AND sent_at >= :since AND +chat_id = :chat AND +digest = 'done';

-- name: newcomer_answered
-- Unscoped: whether someone's first few exchanges with the bot are among the waiting messages.
SELECT 1 FROM message answer CROSS JOIN message asked ON asked.id = answer.reply_to
CROSS JOIN member ON member.chat_id = :chat AND member.person_id = asked.person_id
WHERE answer.chat_id = :chat AND answer.digest = 'waiting' AND answer.digest <> 'done'
  AND answer.person_id IS NULL AND asked.to_bot AND member.exchanges < 2 * :times
  AND NOT EXISTS (SELECT 1 FROM withheld WHERE message_id = answer.id)
GROUP BY asked.person_id HAVING count(DISTINCT asked.id) >= :times LIMIT 1;

-- name: chats_with
-- Unscoped: ids, for scheduling.
SELECT id FROM chat c WHERE EXISTS (
    SELECT 1 FROM json_each(:states) s
    CROSS JOIN message m ON m.chat_id = c.id AND m.digest = s.value AND m.digest <> 'done');

-- name: filtered
-- Withheld: compared with other lines on this machine, and sent nowhere.
SELECT text FROM stored_message
WHERE chat_id = :chat AND digest = 'filtered' AND digest <> 'done' ORDER BY sent_at DESC LIMIT 50;

-- name: withheld_episodes
-- Unscoped: ids. One that is itself archived or wrong is not made again.
-- Scans: the withheld lines, which are few, once a night.
SELECT DISTINCT m.id FROM withheld w
CROSS JOIN evidence e INDEXED BY evidence_by_message ON e.message_id = w.message_id AND e.item = 'memory'
CROSS JOIN memory m ON m.id = e.item_id
WHERE m.chat_id = :chat AND m.kind = 'summary' AND m.archived_at IS NULL AND m.ended_at IS NULL AND NOT m.wrong;

-- name: spare_repairs
-- Unscoped: writes only. No fact is learned again from the lines of one that was wrong or forgotten,
-- and no episode from lines that still have one.
UPDATE message AS l SET digest = 'resummarise'
WHERE chat_id = :chat AND digest = 'relearn' AND digest <> 'done' AND EXISTS (
    SELECT 1 FROM evidence e CROSS JOIN memory m ON m.id = e.item_id
    WHERE e.message_id = l.id AND +e.item = 'memory' AND m.kind <> 'summary'
      AND (m.wrong OR m.archived_as = 'forgotten'));
UPDATE message AS l SET digest = 'done'
WHERE chat_id = :chat AND digest = 'resummarise' AND digest <> 'done' AND EXISTS (
    SELECT 1 FROM evidence e CROSS JOIN memory m ON m.id = e.item_id
    WHERE e.message_id = l.id AND +e.item = 'memory' AND e.role = 'source' AND m.kind = 'summary');

-- name: batch_limit
SELECT batch_limit FROM digest WHERE chat_id = :chat;

-- name: shrink
-- Unscoped: writes only.
INSERT INTO digest (chat_id, digested_at, batches, kept, dropped, batch_limit)
SELECT id, 0, 0, 0, 0, :limit FROM chat WHERE id = :chat
ON CONFLICT DO UPDATE SET batch_limit = :limit;

-- name: grow
-- By a twentieth, after a batch that reached the limit, so that a slow model seldom meets it again.
UPDATE digest SET batch_limit = iif(batch_limit * 21 / 20 + 1 < :most, batch_limit * 21 / 20 + 1, 0)
WHERE chat_id = :chat AND batch_limit > 0 AND 2 * :lines > batch_limit;

-- name: failures
SELECT failures FROM job WHERE name = :name AND key = :chat;

-- name: next
-- The oldest messages in a state that share the persona of the very oldest.
WITH queue AS NOT MATERIALIZED (
    SELECT * FROM visible_message WHERE chat_id = :chat AND digest = :state AND digest <> 'done'
)
SELECT id, persona, text FROM queue
WHERE persona = (SELECT persona FROM queue ORDER BY sent_at, id LIMIT 1)
ORDER BY sent_at, id LIMIT :limit;

-- name: lines
SELECT m.id, m.person_id, m.text, m.sent_at, m.to_bot, m.reply_to,
       (SELECT person_id FROM visible_message WHERE id = m.reply_to) AS replied_person_id
FROM json_each(:ids) i CROSS JOIN visible_message m ON m.id = i.value
WHERE m.digest = :state ORDER BY i.key;

-- name: willing
-- Those of :people who are members of the chat and have not opted out.
SELECT m.person_id FROM json_each(:people) i
CROSS JOIN visible_member m ON m.chat_id = :chat AND m.person_id = i.value
CROSS JOIN person p ON p.id = m.person_id
WHERE NOT p.opted_out ORDER BY i.key;

-- name: past_names
SELECT name FROM visible_past_name WHERE chat_id = :chat AND person_id = :person
ORDER BY used_at DESC LIMIT 2;

-- name: mark
-- Unscoped: writes only.
UPDATE message SET digest = :new WHERE id IN (SELECT value FROM json_each(:ids)) AND digest = :state;

-- name: record
INSERT INTO digest (chat_id, digested_at, batches, kept, dropped) VALUES (:chat, :now, 1, :kept, :dropped)
ON CONFLICT DO UPDATE SET
    digested_at = :now, batches = batches + 1, kept = kept + :kept, dropped = dropped + :dropped;

-- name: backlog
-- Unscoped: counts, for the chats that are wholly in sight.
SELECT m.digest, count(*) FROM sight s CROSS JOIN message m ON m.chat_id = s.chat_id AND m.digest <> 'done'
WHERE s.area = 'memory' AND s.person_id IS NULL AND m.digest NOT IN ('expired', 'barred')
  AND NOT EXISTS (SELECT 1 FROM withheld WHERE message_id = m.id)
GROUP BY m.digest;

-- name: totals
SELECT max(digested_at) AS digested_at, ifnull(sum(batches), 0) AS batches,
       ifnull(sum(kept), 0) AS kept, ifnull(sum(dropped), 0) AS dropped
FROM sight s JOIN digest USING (chat_id) WHERE s.area = 'memory' AND s.person_id IS NULL;

-- name: held
-- Unscoped: counts, and the length of a sample, for the chats that are wholly in sight.
SELECT * FROM (
    SELECT s.chat_id,
           (SELECT count(*) FROM message
            WHERE chat_id = s.chat_id AND digest IN ('held', 'failed') AND digest <> 'done') AS messages,
           (SELECT json_group_array(substr(text, 1, 1000)) FROM (
                SELECT text FROM message
                WHERE chat_id = s.chat_id AND digest IN ('held', 'failed') AND digest <> 'done' LIMIT 100
           )) AS sample
    FROM sight s JOIN chat c ON c.id = s.chat_id
    WHERE s.area = 'memory' AND s.person_id IS NULL AND c.kind <> 'unplaced'
) WHERE messages;

-- name: retry_failed
-- Unscoped: writes only.
UPDATE message SET digest = 'held' WHERE chat_id = :chat AND digest = 'failed' AND digest <> 'done';

-- name: episodes_before
SELECT id, text FROM visible_memory
WHERE chat_id = :chat AND said_at BETWEEN :at - 86400 AND :at AND kind = 'summary'
ORDER BY said_at DESC, id DESC LIMIT 2;

-- name: any_gone
-- Whether any of these memories and messages has been deleted or withheld.
SELECT 1 FROM json_each(:memories) i WHERE NOT EXISTS (SELECT 1 FROM visible_memory WHERE id = i.value)
UNION ALL
SELECT 1 FROM json_each(:messages) i WHERE NOT EXISTS (SELECT 1 FROM visible_message WHERE id = i.value);
