-- name: definitions
SELECT name, sql FROM sqlite_schema WHERE name = 'entry_terms' OR type = 'index' AND sql IS NOT NULL;

-- name: names
SELECT name FROM sqlite_schema;

-- name: forget_terms
-- DROP TABLE would first read the index, which a damaged one does not allow. The tables in which it
-- kept its data are then ordinary ones.
PRAGMA writable_schema = ON;
DELETE FROM sqlite_schema WHERE name = 'entry_terms';
PRAGMA writable_schema = RESET;

-- name: queue_everything
-- Scans: every row is to be indexed.
-- Unscoped: writes only. An entry is kept only so that its vector is. The others are made in order of
-- time, so that neighbours in talk are neighbours in the index.
DELETE FROM entry WHERE NOT EXISTS (SELECT 1 FROM vector);
DELETE FROM entry
WHERE NOT EXISTS (SELECT 1 FROM message WHERE entry.item = 'message' AND id = entry.item_id)
  AND NOT EXISTS (SELECT 1 FROM memory WHERE entry.item = 'memory' AND id = entry.item_id);
DELETE FROM memory_terms;
DELETE FROM former_text;
DELETE FROM vector WHERE key NOT IN (SELECT key FROM entry);
DELETE FROM vector_signs WHERE key NOT IN (SELECT key FROM entry);
DELETE FROM dirty WHERE same_text OR NOT EXISTS (SELECT 1 FROM entry);
INSERT INTO dirty (item, item_id, same_text) SELECT 'memory', id, 1 FROM memory;
INSERT INTO dirty (item, item_id, same_text) SELECT 'message', id, 1 FROM message ORDER BY chat_id, sent_at, id;
