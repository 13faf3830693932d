-- Images and their captions.

-- name: add
INSERT INTO image (chat_id, message_id, position, file, state, seen_at)
VALUES (:chat, :message, :position, :file, :state, :now) ON CONFLICT DO NOTHING;

-- name: find
-- Unscoped: an id.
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
SELECT i.id, i.message_id FROM near CROSS JOIN visible_image i ON i.message_id = near.id
WHERE i.state IN ('held', 'waiting', 'described', 'repeated', 'from_host')
GROUP BY i.id ORDER BY min(near.rank), i.id DESC LIMIT :limit;

-- name: want
-- Unscoped: writes only.
UPDATE image SET state = 'waiting'
WHERE id IN (SELECT value FROM json_each(:ids)) AND state = 'held' RETURNING id;

-- name: is_coming
-- Unscoped: a yes or no.
-- Not while the job is backing off after a failure, or waiting for tomorrow's tokens.
SELECT EXISTS (SELECT 1 FROM image
               WHERE id IN (SELECT value FROM json_each(:ids)) AND state = 'waiting')
   AND EXISTS (SELECT 1 FROM job WHERE name = 'images' AND key = :chat AND retry_at <= :now);

-- name: next
-- The newest first, since a reply may be waiting for it; those that have failed go last.
SELECT i.id, i.file, i.persona FROM visible_image i
WHERE i.chat_id = :chat AND i.state = 'waiting' ORDER BY i.failures, i.id DESC LIMIT 1;

-- name: cached
SELECT i.id, i.hash FROM visible_image i
WHERE i.chat_id = :chat AND i.state = 'described' AND i.seen_at > :since;

-- name: caption
-- Unscoped: the id came from `cached`.
SELECT caption FROM image WHERE id = :id;

-- name: captions
SELECT i.caption FROM visible_image i
WHERE i.message_id = :message AND i.caption <> '' ORDER BY i.position;

-- name: settle
-- Unscoped: writes only.
UPDATE image SET state = :state, caption = :caption, hash = :hash, repeat_of = :of
WHERE id = :id AND caption = '' RETURNING message_id, position;

-- name: fail
-- Unscoped: writes only.
UPDATE image SET failures = failures + 1, state = iif(failures + 1 < :attempts, state, 'failed')
WHERE id = :id AND state = 'waiting';

-- name: text
-- Unscoped: it is written straight back.
SELECT text FROM message WHERE id = :message;

-- name: set_text
UPDATE message SET text = :text WHERE id = :message;

-- name: states
SELECT i.state, count(*)
FROM sight s CROSS JOIN visible_image i ON s.area = 'memory' AND i.chat_id = s.chat_id
WHERE i.seen_at > :now - 7 * 86400 GROUP BY i.state;
