-- What speaks of one person in some chats. Each statement takes a batch, and leaves the rest to find.

-- name: saying
-- Unscoped: read for the names in them.
SELECT 'message' AS item, id, chat_id, sent_at AS said_at, text, '' AS keywords FROM message
WHERE chat_id = :chat AND sent_at BETWEEN :since AND :until AND instr(lower(text), :form)
UNION ALL
SELECT 'memory', id, chat_id, said_at, text, keywords FROM memory
WHERE chat_id = :chat AND said_at BETWEEN :since AND :until AND instr(lower(text || keywords), :form);

-- name: bar
-- Unscoped: writes only. A line that calls them "he" is known by the memory that came of it.
WITH about (id) AS (
    SELECT item_id FROM mention WHERE person_id = :person AND +item = 'memory'
    UNION
    SELECT id FROM memory WHERE subject_id = :person
), line (id) AS (
    SELECT item_id FROM mention WHERE person_id = :person AND +item = 'message'
    UNION
    SELECT e.message_id FROM about CROSS JOIN memory m USING (id)
    CROSS JOIN evidence e ON e.item = 'memory' AND e.item_id = m.id
    WHERE m.kind NOT IN ('summary', 'pattern') AND e.role <> 'ending'
)
UPDATE message SET digest = 'barred' WHERE id IN (
    SELECT m.id FROM line CROSS JOIN message m USING (id)
    WHERE m.person_id IS NOT :person AND m.digest NOT IN ('barred', 'filtered', 'expired')
      AND m.chat_id IN (SELECT value FROM json_each(:chats))
    LIMIT :limit
)
RETURNING 1;

-- name: memories
-- Unscoped: read to be deleted.
SELECT DISTINCT m.id, m.kind, m.text, m.keywords, m.cues, m.from_admin AND m.subject_id IS NULL AS is_group_note
FROM mention n CROSS JOIN memory m ON m.id = n.item_id
WHERE n.person_id = :person AND +n.item = 'memory' AND m.chat_id IN (SELECT value FROM json_each(:chats))
LIMIT :limit;

-- name: delete_memory
DELETE FROM memory WHERE id = :id;

-- name: written
-- Unscoped: what to take out. An @ may have left their id in the text, and a whole card more than the
-- part by which they were recognised.
SELECT name FROM mention WHERE item = 'memory' AND item_id = :id AND person_id = :person AND name <> ''
UNION
SELECT n.name FROM memory m CROSS JOIN member n USING (chat_id)
WHERE m.id = :id AND n.person_id = :person AND length(n.name) > 1
UNION
SELECT external_id FROM person WHERE id = :person AND length(external_id) >= :shortest_id;

-- name: reword_note
-- Unscoped: writes only.
UPDATE memory SET text = :text, keywords = :keywords, cues = :cues WHERE id = :id;
DELETE FROM edge WHERE memory_id = :id;
DELETE FROM profile WHERE memory_id = :id AND EXISTS (SELECT 1 FROM json_each(:names) n WHERE instr(profile.value, n.value));
DELETE FROM mention WHERE item = 'memory' AND item_id = :id AND person_id = :person;

-- name: lines
-- Unscoped: read to be deleted.
SELECT m.id, n.name FROM mention n CROSS JOIN message m ON m.id = n.item_id
WHERE n.person_id = :person AND +n.item = 'message' AND m.chat_id IN (SELECT value FROM json_each(:chats))
LIMIT :limit;

-- name: delete_repeats
-- Unscoped: writes only. What cites the line :id, and repeats the :name as it stands there.
DELETE FROM node WHERE id IN (
    SELECT item_id FROM evidence WHERE message_id = :id AND +item = 'node'
    UNION
    SELECT iif(side.value, g.source_id, g.target_id)
    FROM evidence e CROSS JOIN edge g ON g.id = e.item_id CROSS JOIN json_each('[0, 1]') side
    WHERE e.message_id = :id AND +e.item = 'edge'
) AND person_id IS NULL AND instr(name || ' ' || text, :name);
DELETE FROM profile WHERE id IN (SELECT item_id FROM evidence WHERE message_id = :id AND +item = 'profile')
  AND instr(value, :name);
DELETE FROM jargon WHERE id IN (SELECT item_id FROM evidence WHERE message_id = :id AND +item = 'jargon')
  AND instr(term || ' ' || meaning, :name);
DELETE FROM expression WHERE id IN (SELECT item_id FROM evidence WHERE message_id = :id AND +item = 'expression')
  AND instr(style || ' ' || situation || ' ' || keywords, :name);
UPDATE impression SET text = ''
WHERE id IN (SELECT item_id FROM evidence WHERE message_id = :id AND +item = 'impression') AND instr(text, :name);

-- name: let_go
-- Unscoped: writes only.
DELETE FROM message WHERE id = :id AND person_id IS NULL;
DELETE FROM mention WHERE item = 'message' AND item_id = :id AND person_id = :person AND name = :name;
