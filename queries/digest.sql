-- The digest's queue. `digest <> 'done'` is spelled out so that message_unlearned is used.

-- name: queued
-- Unscoped: a count, of at most :limit.
SELECT count(*), max(sent_at) FROM (
    SELECT sent_at FROM message WHERE chat_id = :chat AND digest = 'waiting' AND digest <> 'done'
    LIMIT :limit
);

-- name: most_exchanges
-- Unscoped: a count. The most answers that one person has had among the waiting messages.
SELECT count(DISTINCT asked.id) FROM message answer CROSS JOIN message asked ON asked.id = answer.reply_to
WHERE answer.chat_id = :chat AND answer.digest = 'waiting' AND answer.digest <> 'done'
  AND answer.person_id IS NULL AND asked.to_bot
GROUP BY asked.person_id ORDER BY 1 DESC LIMIT 1;

-- name: chats_waiting
-- Unscoped: ids, for scheduling.
SELECT id FROM chat c
WHERE EXISTS (SELECT 1 FROM message WHERE chat_id = c.id AND digest = 'waiting' AND digest <> 'done');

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
WHERE s.area = 'memory' AND s.person_id IS NULL AND m.digest <> 'expired'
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
SELECT text FROM visible_memory
WHERE chat_id = :chat AND said_at BETWEEN :at - 86400 AND :at AND kind = 'summary'
ORDER BY said_at DESC, id DESC LIMIT 2;
