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

-- name: texts
-- Unscoped: they are only compared and counted. What is withheld has no tokens, and gives no text.
SELECT e.key, ifnull(m.text, f.text || ' ' || f.keywords)
FROM json_each(:keys) k CROSS JOIN visible_entry e ON e.key = k.value
LEFT JOIN message m ON m.id = iif(e.item = 'message', e.item_id, NULL)
LEFT JOIN memory f ON f.id = iif(e.item = 'memory', e.item_id, NULL)
WHERE e.tokens AND ifnull(m.id, f.id) IS NOT NULL;

-- name: terms_of_memories
-- Unscoped: as `texts`.
SELECT e.key, t.terms
FROM json_each(:keys) k CROSS JOIN visible_entry e ON e.key = k.value CROSS JOIN memory_terms t ON t.key = e.key;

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
-- The lines that some lines quote, and the replies to them.
WITH lead AS (
    SELECT e.key, e.item_id AS id FROM json_each(:keys) k CROSS JOIN visible_entry e ON e.key = k.value
    WHERE +e.item = 'message'
),
link (key, kind, id) AS (
    SELECT lead.key, 'quoted', m.reply_to FROM lead CROSS JOIN visible_message m ON m.id = lead.id
    UNION ALL
    SELECT lead.key, 'reply', r.value FROM lead CROSS JOIN json_each((
        SELECT json_group_array(id) FROM (SELECT id FROM visible_message WHERE reply_to = lead.id LIMIT 4))) r
)
SELECT link.key, link.kind, e.key FROM link
CROSS JOIN visible_entry e ON e.item = 'message' AND e.item_id = link.id;

-- name: has_memories
SELECT EXISTS (SELECT 1 FROM sight s CROSS JOIN visible_memory m ON s.area = 'memory' AND m.chat_id = s.chat_id);

-- name: cited_keys
-- For some memories, the keys of the last :limit lines that each cites.
SELECT m.key, l.key FROM json_each(:keys) k CROSS JOIN visible_entry m ON m.key = k.value
CROSS JOIN json_each((SELECT json_group_array(message_id) FROM (
    SELECT message_id FROM evidence WHERE item = 'memory' AND item_id = m.item_id AND role <> 'ending'
    ORDER BY message_id DESC LIMIT :limit))) c
CROSS JOIN visible_entry l ON l.item = 'message' AND l.item_id = c.value;

-- name: citing_keys
-- For some lines, the keys of the memories that cite them. A withheld memory has no topics.
SELECT m.key, l.key FROM json_each(:keys) k CROSS JOIN visible_entry l ON l.key = k.value
CROSS JOIN evidence c ON c.message_id = l.item_id AND +c.item = 'memory' AND c.role <> 'ending'
CROSS JOIN visible_entry m ON m.item = 'memory' AND m.item_id = c.item_id WHERE m.topics;

-- name: sources
SELECT m.id, c.message_id FROM json_each(:ids) i CROSS JOIN visible_memory m ON m.id = i.value
CROSS JOIN evidence c ON c.item = 'memory' AND c.item_id = m.id AND c.role <> 'ending'
WHERE m.kind <> 'summary';

-- name: gists_told
-- Those of some episodes whose several lines are all in :shown, leaving aside the bot's and empty ones.
SELECT m.id FROM json_each(:ids) i CROSS JOIN visible_memory m ON m.id = i.value
WHERE m.kind = 'summary' AND (
    SELECT count(*) > 1 AND min(c.message_id IN (SELECT value FROM json_each(:shown))) FROM evidence c
    CROSS JOIN visible_entry e ON e.item = 'message' AND e.item_id = c.message_id
    WHERE c.item = 'memory' AND c.item_id = m.id AND e.person_id IS NOT NULL AND e.topics > :few);

-- name: changed
-- Those of some lines or memories that state something which has ended: when, and what holds now.
-- A line that also told of the change is not out of date, nor is an episode that reaches it.
-- Withheld: a memory that the dream put away gives only the day on which it ended.
-- Unscoped: a chain of successors may pass through withheld ones. Only its visible end is named.
WITH RECURSIVE line (item_id, message_id, said_at) AS (
    SELECT value, value, NULL FROM json_each(:ids) WHERE :item = 'message'
    UNION ALL
    SELECT m.id, c.message_id, m.said_at FROM json_each(:ids) i CROSS JOIN visible_memory m ON m.id = i.value
    CROSS JOIN evidence c ON c.item = 'memory' AND c.item_id = m.id
    WHERE :item = 'memory' AND m.kind = 'summary'
),
chain (item_id, ended_at, next, steps) AS (
    SELECT line.item_id, m.ended_at, m.replaced_by, 0 FROM line
    CROSS JOIN evidence c ON c.message_id = line.message_id AND +c.item = 'memory' AND c.role <> 'ending'
    CROSS JOIN memory m ON m.id = c.item_id
    WHERE m.ended_at > ifnull(line.said_at, 0) AND m.kind NOT IN ('summary', 'pattern')
      AND m.archived_as IS NOT 'repeat'
      AND EXISTS (SELECT 1 FROM stored_memory WHERE id = m.id AND (NOT is_withheld OR archived_as = 'unused'))
      AND NOT EXISTS (SELECT 1 FROM evidence WHERE item = 'memory' AND item_id = m.replaced_by
                      AND message_id = line.message_id)
    UNION
    SELECT m.id, NULL, m.replaced_by, 0 FROM json_each(:ids) i CROSS JOIN visible_memory m ON m.id = i.value
    WHERE :item = 'memory' AND m.ended_at IS NOT NULL
    UNION
    SELECT chain.item_id, chain.ended_at, m.replaced_by, steps + 1 FROM chain CROSS JOIN memory m ON m.id = chain.next
    WHERE m.replaced_by IS NOT NULL AND steps < 50
)
SELECT item_id, max(ended_at),
       max((SELECT id FROM visible_memory WHERE id = chain.next AND ended_at IS NULL AND kind <> 'wish'))
FROM chain GROUP BY item_id;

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
-- Unscoped: whether there was an earlier version, a yes or no.
SELECT m.id, m.chat_id, m.kind, m.text, m.state, m.subject_id, m.subject_id AS person_id, m.speaker_id,
       m.said_at, m.event_at, m.expires_at, m.ended_at,
       EXISTS (SELECT 1 FROM memory WHERE replaced_by = m.id) AS replaces
FROM json_each(:ids) i CROSS JOIN visible_memory m ON m.id = i.value;

-- name: note
-- Unscoped: writes only.
INSERT INTO last_recall (chat_id, replied_at, detail) VALUES (:chat, :now, :detail);
DELETE FROM last_recall WHERE chat_id = :chat
  AND id <= (SELECT id FROM last_recall WHERE chat_id = :chat ORDER BY id DESC LIMIT 1 OFFSET 20);
UPDATE memory SET recalled_at = :now, recalls = recalls + 1
WHERE id IN (SELECT value FROM json_each(:memories));

-- name: last
SELECT replied_at, detail FROM last_recall WHERE chat_id = :chat ORDER BY id DESC LIMIT 1;

-- name: quoted
SELECT text FROM visible_message WHERE chat_id = :chat AND external_id = :external_id ORDER BY id DESC LIMIT 1;

-- name: keys
SELECT e.key FROM json_each(:ids) i CROSS JOIN visible_entry e ON e.item = 'message' AND e.item_id = i.value;
