-- name: add
INSERT INTO stale_turn (platform, kind, chat, text)
SELECT c.platform, c.kind, c.external_id, t.value FROM chat c CROSS JOIN json_each(:texts) t
WHERE c.id = :chat AND c.kind <> 'unplaced';

-- name: add_private_chat
INSERT INTO stale_turn (platform, kind, chat) VALUES (:platform, 'private', :user);

-- name: stale
-- Scans: a queue, which is then emptied.
-- Unscoped: the host is told what to look for.
SELECT * FROM stale_turn ORDER BY platform, kind, chat, id;

-- name: done
DELETE FROM stale_turn WHERE id IN (SELECT value FROM json_each(:ids));
