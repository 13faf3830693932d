-- Keeping the derived tables in step with `message` and `memory`.

-- name: has_dirty
SELECT EXISTS (SELECT 1 FROM dirty);

-- name: take_dirty
DELETE FROM dirty WHERE id IN (SELECT id FROM dirty ORDER BY id LIMIT :limit)
RETURNING id, item, item_id, same_text;

-- name: source
-- Unscoped: feeds the index, which is read through visible_entry.
SELECT chat_id, person_id, persona, sent_at AS said_at, text, '' AS keywords, '' AS kind, '' AS cues, '' AS topics,
       EXISTS (SELECT 1 FROM withheld WHERE message_id = :id) AS is_withheld
FROM message WHERE :item = 'message' AND id = :id
UNION ALL
SELECT chat_id, subject_id, persona, said_at, text, keywords, kind, cues, topics, is_withheld
FROM memory_life WHERE :item = 'memory' AND id = :id;

-- name: take_entry
-- Unscoped: writes only.
DELETE FROM entry WHERE item = :item AND item_id = :id RETURNING key, traits, topics, space;

-- name: drop_derived
-- Unscoped: writes only.
DELETE FROM entry_terms WHERE rowid = :key;
DELETE FROM vector WHERE key = :key AND NOT :keep_vector;
DELETE FROM vector_signs WHERE key = :key AND NOT :keep_vector;

-- name: last_entry
-- Unscoped: positions only.
SELECT key, said_at FROM entry WHERE key BETWEEN :shelf AND :shelf + 0xFFFFFFFF
ORDER BY key DESC LIMIT 1;

-- name: add_entry
INSERT INTO entry (key, item, item_id, person_id, persona, said_at, traits, topics, tokens, space)
VALUES (:key, :item, :id, :person_id, :persona, :said_at, :traits, :topics, :tokens, :space);

-- name: add_terms
INSERT INTO entry_terms (rowid, terms) VALUES (:key, :terms);
