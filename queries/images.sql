-- Images and their captions. A caption is read only through its message's visibility.

-- name: add
INSERT INTO image (chat_id, message_id, position, file, state, seen_at)
VALUES (:chat, :message, :position, :file, :state, :now) ON CONFLICT DO NOTHING;

-- name: find
SELECT id FROM image WHERE message_id = :message AND position = :position;

-- name: related
-- The images in a message, in the one it quotes, and in the latest others.
WITH near (id, rank) AS (
    SELECT id, 0 FROM visible_message WHERE id = :message
    UNION ALL
    SELECT reply_to, 1 FROM visible_message WHERE id = :message
    UNION ALL
    SELECT id, 2 FROM (SELECT id FROM visible_message WHERE chat_id = :chat
                       ORDER BY sent_at DESC, id DESC LIMIT :messages)
)
SELECT i.id, i.message_id FROM near CROSS JOIN image i ON i.message_id = near.id
WHERE i.state IN ('held', 'waiting', 'described', 'repeated', 'from_host')
GROUP BY i.id ORDER BY min(near.rank), i.id DESC LIMIT :limit;

-- name: want
UPDATE image SET state = 'waiting'
WHERE id IN (SELECT value FROM json_each(:ids)) AND state = 'held' RETURNING id;

-- name: is_coming
-- Not while the job is backing off after a failure, or waiting for tomorrow's tokens.
SELECT EXISTS (SELECT 1 FROM image
               WHERE id IN (SELECT value FROM json_each(:ids)) AND state = 'waiting')
   AND EXISTS (SELECT 1 FROM job WHERE name = 'images' AND key = :chat AND retry_at <= :now);

-- name: next
-- The newest first, since a reply may be waiting for it; those that have failed go last.
SELECT i.id, i.file, m.persona FROM image i CROSS JOIN visible_message m ON m.id = i.message_id
WHERE i.chat_id = :chat AND i.state = 'waiting' ORDER BY i.failures, i.id DESC LIMIT 1;

-- name: cached
SELECT i.id, i.hash FROM image i CROSS JOIN visible_message m ON m.id = i.message_id
WHERE i.chat_id = :chat AND i.state = 'described' AND i.seen_at > :since;

-- name: caption
-- Unscoped: the id came from `cached`.
SELECT caption FROM image WHERE id = :id;

-- name: captions
SELECT i.caption FROM image i CROSS JOIN visible_message m ON m.id = i.message_id
WHERE i.message_id = :message AND i.caption <> '' ORDER BY i.position;

-- name: settle
UPDATE image SET state = :state, caption = :caption, hash = :hash, repeat_of = :of
WHERE id = :id AND caption = '' RETURNING message_id, position;

-- name: fail
UPDATE image SET failures = failures + 1, state = iif(failures + 1 < :attempts, state, 'failed')
WHERE id = :id AND state = 'waiting';

-- name: text
-- Unscoped: it is written straight back.
SELECT text FROM message WHERE id = :message;

-- name: set_text
UPDATE message SET text = :text WHERE id = :message;

-- name: states
SELECT i.state, count(*)
FROM sight s CROSS JOIN image i ON s.area = 'memory' AND i.chat_id = s.chat_id
CROSS JOIN visible_message m ON m.id = i.message_id
WHERE i.seen_at > :now - 7 * 86400 GROUP BY i.state;
