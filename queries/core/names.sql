-- name: in_sight
-- The viewer's own chat comes first, so the name used there wins.
SELECT chat_id, person_id FROM sight WHERE area = 'memory'
ORDER BY chat_id IS NOT (SELECT chat_id FROM viewer), chat_id DESC;

-- name: edition
SELECT edition FROM roll WHERE chat_id = :chat;

-- name: nicknames
-- Unscoped: names.py asks only for the chats and people in sight. Each person's oldest comes first.
WITH wanted AS NOT MATERIALIZED (
    SELECT * FROM member WHERE chat_id = :chat AND person_id BETWEEN ifnull(:person, 0) AND ifnull(:person, 1 << 62)
)
SELECT n.person_id, n.name, n.named_at, p.external_id, p.handle FROM (
    SELECT person_id, name, named_at, 1 << 62 AS used_at FROM wanted
    UNION ALL
    SELECT n.person_id, n.name, n.named_at, n.used_at FROM wanted CROSS JOIN past_name n USING (chat_id, person_id)
) n CROSS JOIN person p ON p.id = n.person_id
ORDER BY n.person_id, n.used_at;

-- name: aliases
-- Unscoped: as `nicknames`.
SELECT person_id, name FROM unwithheld_alias WHERE chat_id = :chat;

-- name: find_alias
-- Unscoped: an id, within the chat written to.
SELECT id FROM alias WHERE chat_id = :chat AND person_id = :person AND name = :name;

-- name: count_aliases
-- Unscoped: a count.
SELECT count(*) FROM alias WHERE chat_id = :chat AND person_id = :person;

-- name: add_alias
INSERT INTO alias (chat_id, person_id, name, source, said_at) VALUES (:chat, :person, :name, :source, :at)
RETURNING id;

-- name: mention
INSERT OR IGNORE INTO mention (item, item_id, person_id, name) VALUES (:item, :id, :person, :name);

-- name: first_said
-- Unscoped: a time.
SELECT e.said_at FROM entry_terms t CROSS JOIN entry e ON e.key = t.rowid
WHERE entry_terms MATCH :match AND t.rowid BETWEEN :chat << 33 AND (:chat << 33) + 0xFFFFFFFF
ORDER BY t.rowid LIMIT 1;
