-- name: size
-- Unscoped: how many entries the chats in sight have held, to tell rare terms from common ones.
SELECT total((SELECT key & 0xFFFFFFFF FROM entry WHERE key BETWEEN s.chat_id << 33
              AND (s.chat_id << 33) + 0xFFFFFFFF ORDER BY key DESC LIMIT 1))
FROM sight s WHERE s.area = 'memory';

-- name: postings
-- The newest entries in each chat that hold a term. Terms have no quotes in them.
SELECT (SELECT json_group_array(json_array(key, sitting, tokens)) FROM (
    SELECT e.key, e.sitting, e.tokens FROM entry_terms t CROSS JOIN visible_entry e ON e.key = t.rowid
    WHERE entry_terms MATCH '"' || :term || '"' || ifnull(' "p' || s.person_id || '"', '')
      AND t.rowid BETWEEN s.chat_id << 33 AND (s.chat_id + 1 << 33) - 1
    ORDER BY t.rowid DESC LIMIT :limit))
FROM sight s WHERE s.area = 'memory';

-- name: entries
SELECT e.key, e.item, e.item_id, e.person_id, e.said_at, e.sitting, e.tokens
FROM json_each(:keys) k CROSS JOIN visible_entry e ON e.key = k.value;

-- name: terms
SELECT t.terms FROM visible_entry e CROSS JOIN entry_terms t ON t.rowid = e.key WHERE e.key = :key;

-- name: in_span
-- An even sample of a stretch of time. Unscoped: `entry` only turns visible ids into keys.
WITH line AS (
    SELECT m.id, row_number() OVER (ORDER BY m.sent_at) - 1 AS number, count(*) OVER () AS total
    FROM sight s CROSS JOIN visible_message m ON s.area = 'memory' AND m.chat_id = s.chat_id
    WHERE m.sent_at >= :start AND m.sent_at < :end
)
SELECT e.key FROM line CROSS JOIN entry e ON e.item = 'message' AND e.item_id = line.id
WHERE number * :limit % total < :limit ORDER BY number;

-- name: messages
SELECT m.id, m.chat_id, m.person_id, m.sent_at, m.text, m.to_bot
FROM json_each(:ids) i CROSS JOIN visible_message m ON m.id = i.value;

-- name: memories
SELECT m.* FROM json_each(:ids) i CROSS JOIN visible_memory m ON m.id = i.value
WHERE m.archived_at IS NULL;

-- name: note
-- Unscoped: writes only.
REPLACE INTO last_recall (chat_id, replied_at, detail) VALUES (:chat, :now, :detail);
UPDATE memory SET recalled_at = :now, recalls = recalls + 1
WHERE id IN (SELECT value FROM json_each(:memories));

-- name: last
SELECT replied_at, detail FROM last_recall WHERE chat_id = :chat;

-- name: keys
SELECT e.key FROM json_each(:ids) i CROSS JOIN visible_entry e ON e.item = 'message' AND e.item_id = i.value;
