-- name: find_chat
SELECT id FROM chat WHERE platform = :platform AND kind = :kind AND external_id = :external_id;

-- name: add_chat
INSERT INTO chat (platform, kind, external_id) VALUES (:platform, :kind, :external_id) RETURNING id;

-- name: chat
SELECT * FROM chat WHERE id = :chat;

-- name: describe_chat
UPDATE chat SET name = iif(:name = '', name, :name), session = iif(:session = '', session, :session)
WHERE id = :chat AND (:name NOT IN ('', name) OR :session NOT IN ('', session));

-- name: find_person
SELECT id, opted_out FROM person WHERE platform = :platform AND external_id = :external_id;

-- name: add_person
INSERT INTO person (platform, external_id) VALUES (:platform, :external_id) RETURNING id;

-- name: see_member
-- Unscoped: writes only. An older message, delivered or imported late, renames nobody.
REPLACE INTO past_name (chat_id, person_id, name, used_at)
SELECT chat_id, person_id, iif(seen_at <= :at, name, :name), min(seen_at, :at) FROM member
WHERE chat_id = :chat AND person_id = :person AND name <> '' AND :name NOT IN ('', name);

INSERT INTO member (chat_id, person_id, name, seen_at) VALUES (:chat, :person, :name, :at)
ON CONFLICT DO UPDATE SET
    name = iif(:name <> '' AND (seen_at <= :at OR name = ''), :name, name), seen_at = max(seen_at, :at);

-- name: members
-- The name used in the viewer's own chat comes last, and so wins.
SELECT m.person_id, m.name, p.external_id
FROM sight s CROSS JOIN visible_member m ON s.area = 'memory' AND m.chat_id = s.chat_id
CROSS JOIN person p ON p.id = m.person_id
ORDER BY m.chat_id IS (SELECT chat_id FROM viewer), m.seen_at;

-- name: past_names
SELECT n.person_id, n.name
FROM sight s CROSS JOIN visible_past_name n ON s.area = 'memory' AND n.chat_id = s.chat_id;

-- name: cite
INSERT OR IGNORE INTO evidence (item, item_id, message_id, role)
SELECT :item, :id, value, :role FROM json_each(:messages);
