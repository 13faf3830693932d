-- The graph's links, as an admin draws and edits them.

-- name: current
-- A chat's, or only those that touch the nodes :around. Notes on a node are not links.
SELECT *, count(*) OVER () AS total FROM current_edge
WHERE chat_id = :chat AND source_id <> target_id
  AND (:around IS NULL OR +source_id IN (SELECT value FROM json_each(:around))
                       OR +target_id IN (SELECT value FROM json_each(:around)))
ORDER BY weight DESC, id DESC LIMIT :limit;

-- name: edge
SELECT * FROM current_edge WHERE id = :id;

-- name: of_memory
SELECT * FROM current_edge WHERE memory_id = :memory AND source_id <> target_id;

-- name: newest
SELECT max(id) FROM edge;

-- name: delete
-- Unscoped: writes only.
DELETE FROM edge WHERE id = :id;

-- name: delete_guessed
-- Unscoped: writes only.
DELETE FROM edge WHERE memory_id = :memory AND source_id <> target_id AND (+id > :after OR +id = :wrong);

-- name: set_subject
-- Unscoped: writes only.
UPDATE memory SET subject_id = :person WHERE id = :memory AND subject_id IS NOT :person;
