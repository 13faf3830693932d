-- name: space
SELECT id, model, dimensions, mean FROM vector_space ORDER BY id DESC LIMIT 1;

-- name: add_space
-- Unscoped: writes only.
DELETE FROM vector_space;
DELETE FROM vector_signs;
INSERT INTO vector_space (model, dimensions) VALUES (:model, :dimensions);

-- name: pending
-- Unscoped: goes only to the embedding provider that the admin chose.
SELECT e.key, e.item, e.item_id,
       ifnull(substr(ifnull(m.text, trim(f.text || ' ' || f.cues)), 1, :characters), '') AS text,
       c.id IS NOT NULL AND m.digest IS NOT 'filtered' AND e.topics > 0
         AND NOT EXISTS (SELECT 1 FROM withheld WHERE message_id = m.id) AS wanted
FROM entry e INDEXED BY entry_by_space
LEFT JOIN served_chat c ON c.id = e.key >> 33
LEFT JOIN message m ON e.item = 'message' AND m.id = e.item_id
LEFT JOIN memory f ON e.item = 'memory' AND f.id = e.item_id
WHERE e.space BETWEEN 0 AND :space - 1 ORDER BY e.space, e.said_at DESC LIMIT :limit;

-- name: count_pending
-- Unscoped: a number, for admins.
SELECT count(*) FROM entry WHERE space BETWEEN 0 AND :space - 1;

-- name: mark
-- Unscoped: writes only. Changes nothing if the text was edited or erased during the call.
UPDATE entry SET space = :space
WHERE key = :key AND item_id = :item_id AND :text = ifnull(substr(iif(item = 'message',
    (SELECT text FROM message WHERE id = :item_id),
    (SELECT trim(text || ' ' || cues) FROM memory WHERE id = :item_id)), 1, :characters), '')
RETURNING key;

-- name: store
REPLACE INTO vector (key, bytes) VALUES (:key, :bytes);
REPLACE INTO vector_signs (key, bits) VALUES (:key, vec_quantize_binary(vec_int8(:bytes)));

-- name: sample
-- Unscoped: numbers only.
-- Scans: the signs, of which there are few until the mean is known.
SELECT v.key, v.bytes FROM vector_signs s CROSS JOIN vector v USING (key);

-- name: set_mean
UPDATE vector_space SET mean = :mean WHERE id = :space;

-- name: nearest
-- Signs pick the candidates, and bytes rank them.
-- Unscoped: the candidates pass through visible_entry.
WITH near (key, distance) AS (
    SELECT b.key, vec_distance_hamming(vec_bit(b.bits), vec_bit(:bits))
    FROM sight s CROSS JOIN vector_signs b ON b.key BETWEEN s.chat_id << 33 AND (s.chat_id + 1 << 33) - 1
    WHERE s.area = 'memory' AND s.person_id IS NULL AND length(b.bits) = length(:bits)
    UNION ALL
    SELECT b.key, vec_distance_hamming(vec_bit(b.bits), vec_bit(:bits))
    FROM sight s
    CROSS JOIN entry_terms t ON entry_terms MATCH 'p' || s.person_id
        AND t.rowid BETWEEN s.chat_id << 33 AND (s.chat_id + 1 << 33) - 1
    CROSS JOIN vector_signs b ON b.key = t.rowid
    WHERE s.area = 'memory' AND s.person_id IS NOT NULL AND length(b.bits) = length(:bits)
    ORDER BY 2 LIMIT :limit
)
SELECT e.key, 1 - vec_distance_cosine(vec_int8(v.bytes), vec_int8(:bytes)) AS cosine
FROM near CROSS JOIN visible_entry e ON e.key = near.key CROSS JOIN vector v ON v.key = near.key
WHERE length(v.bytes) = length(:bytes)
ORDER BY cosine DESC;

-- name: cosines
SELECT e.key, 1 - vec_distance_cosine(vec_int8(v.bytes), vec_int8(:bytes))
FROM json_each(:keys) k CROSS JOIN visible_entry e ON e.key = k.value CROSS JOIN vector v ON v.key = e.key
WHERE +e.space = :space AND length(v.bytes) = length(:bytes);

-- name: signs
SELECT vec_quantize_binary(vec_int8(:bytes));
