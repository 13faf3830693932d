-- The page's lists. Messages and memories are paged by the last row shown, never by an offset.

-- name: chats
SELECT id, platform, kind, external_id, name FROM visible_chat ORDER BY kind, id;

-- name: messages
-- The newest of each chat, merged; or one person's.
SELECT m.* FROM sight s CROSS JOIN json_each((SELECT json_group_array(id) FROM (
    SELECT id FROM visible_message
    WHERE chat_id = s.chat_id AND sent_at BETWEEN :since AND :until AND (sent_at < :until OR id < :before)
    ORDER BY sent_at DESC, id DESC LIMIT :limit
))) newest CROSS JOIN visible_message m ON m.id = newest.value
WHERE :person IS NULL AND s.area = 'memory' AND s.chat_id = ifnull(:chat, s.chat_id)
UNION ALL
SELECT * FROM (
    SELECT * FROM visible_message
    WHERE person_id = :person AND +chat_id = ifnull(:chat, +chat_id)
      AND sent_at BETWEEN :since AND :until AND (sent_at < :until OR id < :before)
    ORDER BY sent_at DESC, id DESC LIMIT :limit)
ORDER BY sent_at DESC, id DESC LIMIT :limit;

-- name: matching
-- Unscoped: the index only proposes keys.
-- In the order of logging, which is the index's.
SELECT m.* FROM sight s CROSS JOIN json_each((SELECT json_group_array(item_id) FROM (
    SELECT e.item_id FROM entry_terms t CROSS JOIN visible_entry e ON e.key = t.rowid
    WHERE entry_terms MATCH :match AND t.rowid BETWEEN s.chat_id << 33 AND (s.chat_id << 33) + 0xFFFFFFFF
      AND e.item_id < :before AND e.said_at BETWEEN :since AND :until
      AND EXISTS (SELECT 1 FROM visible_message WHERE id = e.item_id)
    ORDER BY t.rowid DESC LIMIT :limit
))) newest CROSS JOIN visible_message m ON m.id = newest.value
WHERE s.area = 'memory' AND s.chat_id = ifnull(:chat, s.chat_id)
ORDER BY m.id DESC LIMIT :limit;

-- name: memories
-- Searched as plain text, since archived ones are not in the index.
-- Withheld: the page shows what was forgotten, so that it can be restored.
SELECT m.* FROM sight s CROSS JOIN json_each((SELECT json_group_array(id) FROM (
    SELECT id FROM stored_memory
    WHERE chat_id = s.chat_id AND said_at BETWEEN :since AND :until AND (said_at < :until OR id < :before)
      AND (:person IS NULL OR +subject_id = :person) AND :kind IN ('', kind)
      AND :state IN ('', iif(state IN ('expired', 'wrong'), 'ended', state))
      AND instr(lower(text || ' ' || keywords), lower(:search))
    ORDER BY said_at DESC, id DESC LIMIT :limit
))) newest CROSS JOIN stored_memory m ON m.id = newest.value
WHERE s.area = 'memory' AND s.chat_id = ifnull(:chat, s.chat_id)
ORDER BY m.said_at DESC, m.id DESC LIMIT :limit;

-- name: history
-- A memory's successors, and all that any of those replaced.
-- Withheld: as `memories`.
WITH RECURSIVE line (id) AS (
    SELECT :id
    UNION SELECT m.replaced_by FROM line CROSS JOIN stored_memory m ON m.id = line.id
    UNION SELECT m.id FROM line CROSS JOIN stored_memory m ON m.replaced_by = line.id
    LIMIT 100
)
SELECT m.* FROM line CROSS JOIN stored_memory m ON m.id = line.id ORDER BY m.said_at DESC, m.id DESC;

-- name: member
SELECT m.name, p.external_id FROM visible_member m JOIN person p ON p.id = m.person_id
WHERE m.chat_id = :chat AND m.person_id = :person;

-- name: members
SELECT m.*, (SELECT value FROM visible_favour WHERE person_id = m.person_id ORDER BY changed_at DESC) AS favour,
       i.persona, i.relationship, i.traits, i.text AS impression
FROM (
    SELECT m.*, p.platform, p.external_id, p.opted_out
    FROM sight s CROSS JOIN visible_member m ON s.area = 'memory' AND m.chat_id = s.chat_id
    CROSS JOIN person p ON p.id = m.person_id
    WHERE s.chat_id = ifnull(:chat, s.chat_id) AND instr(lower(m.name || ' ' || p.external_id), lower(:search))
    ORDER BY m.seen_at DESC, m.chat_id, m.person_id LIMIT :limit OFFSET :offset
) m LEFT JOIN visible_impression i ON i.id = (
    SELECT id FROM visible_impression WHERE chat_id = m.chat_id AND person_id = m.person_id
    ORDER BY said_at DESC)
ORDER BY m.seen_at DESC, m.chat_id, m.person_id;

-- name: set_impression
-- Unscoped: writes only.
INSERT INTO impression (chat_id, persona, person_id, relationship, traits, text, said_at)
VALUES (:chat, :persona, :person, :relationship, :traits, :text, :now)
ON CONFLICT DO UPDATE SET relationship = :relationship, traits = :traits, text = :text, said_at = :now;

-- name: totals
-- Scans: only when the overview is opened, and of the messages only an index.
-- Unscoped: counts, for an admin.
SELECT (SELECT count(*) FROM message) AS messages, (SELECT count(*) FROM person) AS people,
       (SELECT count(*) FROM current_memory) AS memories;

-- name: day
-- Unscoped: counts, for an admin.
SELECT :day AS day,
       (SELECT count(*) FROM chat c CROSS JOIN message m
        ON m.chat_id = c.id AND m.sent_at >= :start AND m.sent_at < :end) AS messages,
       (SELECT ifnull(sum(input_tokens + output_tokens), 0) FROM spending WHERE day = :day) AS tokens;
