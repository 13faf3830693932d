-- name: chats
SELECT c.id FROM visible_chat c
WHERE c.kind <> 'unplaced' AND EXISTS (SELECT 1 FROM visible_memory WHERE chat_id = c.id);

-- name: pending
-- :states lists the values of `dreamed` that lack a wanted stage.
SELECT i.value FROM json_each(:states) s CROSS JOIN json_each((SELECT json_group_array(id) FROM (
    SELECT id FROM visible_memory
    WHERE chat_id = :chat AND dreamed = s.value AND holds_until
      AND (:every_kind OR kind NOT IN ('summary', 'wish', 'own'))
    ORDER BY id DESC LIMIT :limit))) i
ORDER BY i.value DESC LIMIT :limit;

-- name: page
-- The next memories by time, for sweeps in short transactions.
SELECT said_at, id FROM visible_memory
WHERE chat_id = :chat AND (said_at, id) > (:said_at, :id)
ORDER BY said_at, id LIMIT :limit;

-- name: settled
-- Of the latest memories about someone, or with NULL about nobody, those that have been reviewed.
WITH latest AS (
    SELECT * FROM (SELECT * FROM visible_memory WHERE subject_id = :subject AND +chat_id = :chat
                   ORDER BY said_at DESC LIMIT 1000)
    UNION ALL
    SELECT * FROM (SELECT * FROM visible_memory WHERE :subject IS NULL AND chat_id = :chat
                   ORDER BY said_at DESC LIMIT 3000) WHERE subject_id IS NULL
)
SELECT id FROM latest
WHERE dreamed & (:stages | :refused) = :stages AND kind NOT IN ('summary', 'wish', 'own') AND persona IN ('', :persona)
  AND holds_until
ORDER BY kind NOT IN ('fact', 'pattern') AND said_at < :recently, said_at DESC LIMIT 300;

-- name: current
-- The dream reads whole rows only through this, which passes over any that a hand edit has spoiled.
SELECT m.* FROM json_each(:ids) i CROSS JOIN visible_memory m ON m.id = i.value
WHERE m.holds_until AND typeof(m.text) = 'text'
  AND m.said_at BETWEEN 0 AND 32503680000 AND ifnull(m.event_at, 0) BETWEEN 0 AND 32503680000;

-- name: linked
SELECT DISTINCT e.memory_id FROM json_each(:ids) i CROSS JOIN visible_edge e ON e.memory_id = i.value;

-- name: last_said
-- Saying something again adds evidence, and leaves `said_at` alone.
-- Withheld: only the times of the repeats that were merged into it.
SELECT max(at) FROM (
    SELECT said_at AS at FROM visible_memory WHERE id = :id
    UNION ALL
    SELECT said_at FROM stored_memory WHERE replaced_by = :id
    UNION ALL
    SELECT m.sent_at FROM evidence e CROSS JOIN visible_message m ON m.id = e.message_id
    WHERE e.item = 'memory' AND e.item_id = :id);

-- name: mark
-- Unscoped: writes only.
UPDATE memory SET dreamed = dreamed | :stages WHERE id IN (SELECT value FROM json_each(:ids));

-- name: without_cues
SELECT id FROM current_memory
WHERE chat_id = :chat AND cues = '' AND dreamed & :passed = 0 AND kind NOT IN ('summary', 'wish')
  AND typeof(text) = 'text'
ORDER BY said_at DESC LIMIT :limit;

-- name: cue
-- Unscoped: writes only.
UPDATE memory SET cues = :cues, topics = :topics, vital = max(vital, :vital), dreamed = dreamed | :stages
WHERE id = :id;

-- name: anchor
-- Unscoped: writes only.
UPDATE memory SET text = :text, event_at = :event_at, expires_at = :expires_at, dreamed = dreamed | :stages
WHERE id = :id;

-- name: merge
-- Unscoped: writes only. The repeat is archived with its own words, date and evidence.
UPDATE memory AS m SET
    keywords = :keywords, cues = :cues, topics = :topics, vital = max(m.vital, r.vital),
    confidence = max(m.confidence, r.confidence), lasting = max(m.lasting, r.lasting),
    event_at = ifnull(m.event_at, r.event_at), expires_at = max(m.expires_at, r.expires_at),
    recalls = m.recalls + r.recalls,
    recalled_at = coalesce(max(m.recalled_at, r.recalled_at), m.recalled_at, r.recalled_at)
FROM memory r WHERE m.id = :kept AND r.id = :repeat;
INSERT OR IGNORE INTO evidence (item, item_id, message_id, role)
SELECT item, :kept, message_id, 'support' FROM evidence WHERE item = 'memory' AND item_id = :repeat;
UPDATE edge SET memory_id = :kept WHERE memory_id = :repeat;
UPDATE profile SET memory_id = :kept WHERE memory_id = :repeat;
UPDATE OR REPLACE premise SET memory_id = :kept WHERE memory_id = :repeat;
INSERT OR IGNORE INTO asked_plan SELECT :kept FROM asked_plan WHERE memory_id = :repeat;
UPDATE memory SET archived_at = :now, archived_as = 'repeat', replaced_by = :kept WHERE id = :repeat;

-- name: add_premise
INSERT OR IGNORE INTO premise (memory_id, pattern_id) VALUES (:memory, :pattern);

-- name: faded
-- Those of :ids that have lain idle for 30 days and score under 0.2, where
--   score = 0.35 R + 0.15 F + 0.35 C + 0.15 (1 - D).
-- C counts in full for facts and for imports, which have no messages to fall back on; otherwise 0.3 of it.
WITH measured AS (
    SELECT m.*,
        (:now - max(said_at, ifnull(recalled_at, 0), ifnull(event_at, 0), ifnull(expires_at, 0), ifnull(
            (SELECT max(v.sent_at) FROM evidence e CROSS JOIN visible_message v ON v.id = e.message_id
             WHERE e.item = 'memory' AND e.item_id = m.id), 0))) / 86400.0 AS idle,
        (SELECT count(*) FROM visible_edge WHERE memory_id = m.id) AS links,
        kind = 'fact' OR source NOT IN ('digest', 'tool', 'dream', 'manual') AS durable
    FROM json_each(:ids) i CROSS JOIN visible_memory m ON m.id = i.value
    WHERE NOT (lasting OR from_admin OR state = 'current' AND (vital OR kind IN ('wish', 'own')))
      AND said_at < :now - 30 * 86400 AND NOT EXISTS (
        SELECT 1 FROM premise p CROSS JOIN visible_memory pattern ON pattern.id = p.pattern_id
        WHERE p.memory_id = m.id AND pattern.holds_until)
      AND NOT EXISTS (SELECT 1 FROM current_profile WHERE memory_id = m.id)
)
SELECT id, text || ' ' || keywords FROM measured
WHERE idle > 30 AND typeof(text) = 'text'
  AND 0.35 * exp(-idle / iif(kind IN ('state', 'plan'), 30, 120))
    + 0.15 * min(ln(recalls + 1) / ln(101), 1)
    + 0.35 * confidence * iif(durable, 1, 0.3)
    + 0.15 * (1 - 1.0 / (links + 1)) < 0.2;
