-- Keeping the derived tables in step with `message` and `memory`.

-- name: count_dirty
SELECT count(*) FROM (SELECT 1 FROM dirty LIMIT :limit);

-- name: take_dirty
DELETE FROM dirty WHERE id IN (SELECT id FROM dirty ORDER BY id LIMIT :limit)
RETURNING id, item, item_id, same_text;

-- name: sources
-- Unscoped: feeds the index, which is read through visible_entry.
SELECT 'message', m.id, chat_id, person_id, persona, sent_at, text, '', '', '', '',
       EXISTS (SELECT 1 FROM withheld WHERE message_id = m.id)
FROM json_each(:message) j CROSS JOIN message m ON m.id = j.value
UNION ALL
SELECT 'memory', m.id, chat_id, subject_id, persona, said_at, text, keywords, kind, cues, topics, is_withheld
FROM json_each(:memory) j CROSS JOIN memory_life m ON m.id = j.value;

-- name: take_entries
-- Unscoped: writes only.
DELETE FROM entry WHERE item = 'message' AND item_id IN (SELECT value FROM json_each(:message)) RETURNING *;
DELETE FROM entry WHERE item = 'memory' AND item_id IN (SELECT value FROM json_each(:memory)) RETURNING *;

-- name: indexed_from
-- For those of some entries that the keyword index holds: a memory's terms, or a message's text as it was.
-- Unscoped: they are only taken out of the index.
SELECT t.rowid, coalesce(
    (SELECT terms FROM memory_terms WHERE key = t.rowid),
    (SELECT text FROM former_text WHERE message_id = j.value ->> 1),
    (SELECT text FROM message WHERE id = j.value ->> 1))
FROM json_each(:entries) j CROSS JOIN entry_terms t ON t.rowid = j.value ->> 0;

-- name: take_out_terms
INSERT INTO entry_terms (entry_terms, rowid, terms) VALUES ('delete', :key, :terms);

-- name: drop_former_texts
-- Unscoped: writes only.
DELETE FROM former_text WHERE message_id IN (SELECT value FROM json_each(:message));

-- name: drop_derived
-- Unscoped: writes only.
DELETE FROM memory_terms WHERE key = :key;
DELETE FROM vector WHERE key = :key AND NOT :keep_vector;
DELETE FROM vector_signs WHERE key = :key AND NOT :keep_vector;

-- name: last_entry
-- Unscoped: positions only.
SELECT key, said_at FROM entry WHERE key BETWEEN :shelf AND :shelf + 0xFFFFFFFF
ORDER BY key DESC LIMIT 1;

-- name: add_entry
-- This and the next two are bound by position, for speed.
INSERT INTO entry (key, item, item_id, person_id, persona, said_at, traits, topics, tokens, space, checksum)
VALUES (:key, :item, :id, :person_id, :persona, :said_at, :traits, :topics, :tokens, :space, :checksum);

-- name: add_memory_terms
REPLACE INTO memory_terms (key, terms) VALUES (:key, :terms);

-- name: add_terms
INSERT INTO entry_terms (rowid, terms) VALUES (:key, :terms);
