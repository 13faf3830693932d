-- name: size
-- Unscoped: how many entries the chats in sight have held, to tell rare terms from common ones.
SELECT total((SELECT key & 0xFFFFFFFF FROM entry WHERE key BETWEEN s.chat_id << 33
              AND (s.chat_id << 33) + 0xFFFFFFFF ORDER BY key DESC LIMIT 1))
FROM sight s WHERE s.area = 'memory';

-- name: postings
-- For each FTS5 expression and each chat in sight, the newest keys that match.
-- Unscoped: they are only counted and scored. Whatever is shown passes through visible_entry first.
SELECT m.key, (SELECT json_group_array(rowid) FROM (
    SELECT t.rowid FROM entry_terms t
    WHERE entry_terms MATCH iif(s.person_id IS NULL, m.value, '(' || m.value || ') AND p' || s.person_id)
      AND t.rowid BETWEEN max(s.chat_id << 33, :low) AND min((s.chat_id + 1 << 33) - 1, :high)
      AND (s.persona IS NULL OR EXISTS (SELECT 1 FROM visible_entry WHERE key = t.rowid))
    ORDER BY t.rowid DESC LIMIT :limit))
FROM sight s CROSS JOIN json_each(:matches) m
WHERE s.area = 'memory' AND s.chat_id BETWEEN :low >> 33 AND :high >> 33;

-- name: entries
SELECT e.key, e.item, e.item_id, e.person_id, e.said_at, e.traits, e.topics, e.tokens
FROM json_each(:keys) k CROSS JOIN visible_entry e ON e.key = k.value;

-- name: terms
-- Unscoped: the terms of visible entries.
SELECT e.key, t.terms FROM json_each(:keys) k CROSS JOIN visible_entry e ON e.key = k.value
CROSS JOIN entry_terms t ON t.rowid = e.key;

-- name: span_keys
-- For each chat in sight, the keys of the first and last message of a span of time.
-- Unscoped: positions only.
SELECT min(a.key, z.key), max(a.key, z.key) FROM sight s
CROSS JOIN entry a ON a.item = 'message' AND a.item_id = (
    SELECT id FROM message WHERE chat_id = s.chat_id AND sent_at >= :span ->> 0 AND sent_at < :span ->> 1
    ORDER BY sent_at LIMIT 1)
CROSS JOIN entry z ON z.item = 'message' AND z.item_id = (
    SELECT id FROM message WHERE chat_id = s.chat_id AND sent_at >= :span ->> 0 AND sent_at < :span ->> 1
    ORDER BY sent_at DESC LIMIT 1)
WHERE s.area = 'memory';

-- name: links
-- What each of some entries leads to. A summary cites its whole batch, so it leads nowhere.
WITH lead AS (
    SELECT e.key, e.item, e.item_id AS id
    FROM json_each(:keys) k CROSS JOIN visible_entry e ON e.key = k.value
),
link (key, kind, item, id) AS (
    SELECT lead.key, 'quoted', 'message', m.reply_to
    FROM lead CROSS JOIN visible_message m ON lead.item = 'message' AND m.id = lead.id
    UNION ALL
    SELECT lead.key, 'reply', 'message', r.value FROM lead CROSS JOIN json_each((
        SELECT json_group_array(id) FROM (SELECT id FROM visible_message WHERE reply_to = lead.id LIMIT 4))) r
    WHERE lead.item = 'message'
    UNION ALL
    SELECT lead.key, 'learned', 'memory', m.id
    FROM lead CROSS JOIN evidence v ON lead.item = 'message' AND v.message_id = lead.id AND +v.item = 'memory'
    CROSS JOIN visible_memory m ON m.id = v.item_id WHERE m.kind <> 'summary'
    UNION ALL
    SELECT lead.key, 'successor', 'memory', m.replaced_by
    FROM lead CROSS JOIN visible_memory m ON lead.item = 'memory' AND m.id = lead.id
    UNION ALL
    SELECT lead.key, 'cited', 'message', c.value
    FROM lead CROSS JOIN visible_memory m ON lead.item = 'memory' AND m.id = lead.id AND m.kind <> 'summary'
    CROSS JOIN json_each((SELECT json_group_array(message_id) FROM (
        SELECT message_id FROM evidence WHERE item = 'memory' AND item_id = lead.id
        ORDER BY message_id DESC LIMIT 3))) c
)
SELECT link.key, link.kind, e.key FROM link
CROSS JOIN visible_entry e ON e.item = link.item AND e.item_id = link.id;

-- name: messages
SELECT m.id, m.chat_id, m.person_id, m.sent_at AS said_at, m.text,
       (SELECT person_id FROM visible_message WHERE id = m.reply_to) AS replied_person_id
FROM json_each(:ids) i CROSS JOIN visible_message m ON m.id = i.value;

-- name: other_chats
SELECT c.id, c.kind, c.external_id, c.name
FROM sight s CROSS JOIN chat c ON c.id = s.chat_id
WHERE s.area = 'memory' AND c.id IS NOT (SELECT chat_id FROM viewer);

-- name: over
SELECT m.id FROM json_each(:ids) i CROSS JOIN visible_memory m ON m.id = i.value
WHERE m.state <> 'current';

-- name: memories
SELECT m.* FROM json_each(:ids) i CROSS JOIN visible_memory m ON m.id = i.value;

-- name: note
-- Unscoped: writes only.
INSERT INTO last_recall (chat_id, replied_at, detail) VALUES (:chat, :now, :detail);
DELETE FROM last_recall WHERE chat_id = :chat
  AND id <= (SELECT id FROM last_recall WHERE chat_id = :chat ORDER BY id DESC LIMIT 1 OFFSET 20);
UPDATE memory SET recalled_at = :now, recalls = recalls + 1
WHERE id IN (SELECT value FROM json_each(:memories));

-- name: last
SELECT replied_at, detail FROM last_recall WHERE chat_id = :chat ORDER BY id DESC LIMIT 1;

-- name: keys
SELECT e.key FROM json_each(:ids) i CROSS JOIN visible_entry e ON e.item = 'message' AND e.item_id = i.value;
