-- name: rows
-- Unscoped: a number, for comparing the file with its snapshots.
-- Scans: once for each snapshot that is taken.
SELECT (SELECT count(*) FROM memory)
     + iif(:since, (SELECT count(*) FROM message WHERE sent_at >= :since), (SELECT count(*) FROM message));

-- name: is_blank
-- Scans: at most a row of each. Even erasing everything leaves a tombstone.
SELECT NOT (EXISTS (SELECT 1 FROM chat) OR EXISTS (SELECT 1 FROM person) OR EXISTS (SELECT 1 FROM tombstone));

-- name: scopes
-- Unscoped: ids, to hold against the tombstones.
-- Scans: chats and members, once for each restore.
SELECT '' AS platform, NULL AS kind, NULL AS chat, NULL AS person
UNION ALL SELECT platform, kind, external_id, NULL FROM chat
UNION ALL SELECT platform, NULL, NULL, external_id FROM person
UNION SELECT platform, NULL, NULL, external_id FROM chat WHERE kind = 'private'
UNION ALL SELECT c.platform, c.kind, c.external_id, p.external_id
FROM member m CROSS JOIN chat c ON c.id = m.chat_id CROSS JOIN person p ON p.id = m.person_id;

-- name: counters
SELECT name, seq FROM sqlite_sequence;

-- name: raise_counter
-- An id that the present file has used is not given out again, since work in flight may name it.
INSERT INTO sqlite_sequence (name, seq) SELECT :name, 0 WHERE :name NOT IN (SELECT name FROM sqlite_sequence);
UPDATE sqlite_sequence SET seq = max(seq, :seq) WHERE name = :name;

-- name: add_request
INSERT INTO erasure (area, platform, kind, chat, person, message, since, row_id, fingerprint, found)
VALUES (:area, :platform, :kind, :chat, :person, :message, :since, :row_id, :fingerprint, :found);

-- name: add_stale_turn
INSERT INTO stale_turn (platform, kind, chat, text) VALUES (:platform, :kind, :chat, :text);
