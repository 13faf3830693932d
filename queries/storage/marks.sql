-- name: by_id
-- Unscoped: the text is hashed.
SELECT r.id, c.kind, c.external_id AS chat, r.said_at, p.external_id AS person, r.text FROM (
    SELECT id, chat_id, person_id, sent_at AS said_at, text FROM message
    WHERE :item = 'message' AND id IN (SELECT value FROM json_each(:ids))
    UNION ALL
    SELECT id, chat_id, subject_id, said_at, text FROM memory
    WHERE :item = 'memory' AND id IN (SELECT value FROM json_each(:ids))
) r CROSS JOIN chat c ON c.id = r.chat_id LEFT JOIN person p ON p.id = r.person_id;

-- name: by_time
-- Unscoped: the text is hashed. In a snapshot, which has no indexes, this is one pass over the table.
SELECT r.id, c.kind, c.external_id AS chat, r.said_at, p.external_id AS person, r.text FROM (
    SELECT id, chat_id, person_id, sent_at AS said_at, text FROM message
    WHERE :item = 'message' AND chat_id IN (SELECT id FROM chat) AND sent_at IN (SELECT value FROM json_each(:times))
    UNION ALL
    SELECT id, chat_id, subject_id, said_at, text FROM memory
    WHERE :item = 'memory' AND chat_id IN (SELECT id FROM chat) AND said_at IN (SELECT value FROM json_each(:times))
) r CROSS JOIN chat c ON c.id = r.chat_id LEFT JOIN person p ON p.id = r.person_id;
