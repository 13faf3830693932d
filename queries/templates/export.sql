-- Parts of the statements of an export, and statements that need an import's table of ids.
-- Unscoped: they reach no chat.

-- name: mentions_them
id IN (SELECT item_id FROM mention WHERE item = 'memory' AND person_id IN (SELECT value FROM json_each(:own_person)))

-- name: of_exported
item = 'message' AND item_id IN (SELECT id FROM message WHERE {message})
OR item = 'memory' AND item_id IN (SELECT id FROM memory WHERE {memory})

-- name: withheld_twin
-- A withheld line whose text has changed since, by a caption or by retention, is still that line.
SELECT id FROM message m
WHERE chat_id = :chat_id AND sent_at = :sent_at AND person_id IS :person_id AND external_id IS :external_id
  AND (external_id IS NOT NULL OR digest = 'expired') AND EXISTS (SELECT 1 FROM withheld WHERE message_id = m.id)
  AND NOT EXISTS (SELECT 1 FROM imported WHERE item = 'message' AND new = m.id);

-- name: follow_withholdings
-- A memory that only the export has may be an earlier wording of one that was since corrected or
-- forgotten here, or come from a line that was. It goes the same way.
WITH fate AS (
    SELECT m.id, later.wrong, later.withholding_id, later.by_admin, ifnull(later.archived_at, later.ended_at) AS at
    FROM json_each(:memories) j CROSS JOIN memory m ON m.id = j.value
    CROSS JOIN memory later ON later.chat_id = m.chat_id AND later.said_at = m.said_at
    WHERE later.subject_id IS m.subject_id AND later.kind = m.kind AND (later.wrong OR later.archived_as = 'forgotten')
      AND NOT EXISTS (SELECT 1 FROM imported WHERE item = 'memory' AND new = later.id)
    UNION ALL
    SELECT e.item_id, r.reason = 'wrong', r.id, r.by_admin, r.asked_at
    FROM json_each(:memories) j CROSS JOIN evidence e ON e.item = 'memory' AND e.item_id = j.value AND e.role = 'source'
    CROSS JOIN withheld w USING (message_id) CROSS JOIN withholding r ON r.id = w.withholding_id
    WHERE NOT EXISTS (SELECT 1 FROM imported WHERE item = 'withholding' AND new = r.id)
)
UPDATE memory SET wrong = fate.wrong, by_admin = fate.by_admin,
                  ended_at = iif(fate.wrong, ifnull(ended_at, fate.at), ended_at),
                  archived_at = iif(fate.wrong, archived_at, fate.at),
                  archived_as = iif(fate.wrong, archived_as, 'forgotten'),
                  withholding_id = iif(fate.wrong, NULL, fate.withholding_id)
FROM fate WHERE memory.id = fate.id AND NOT memory.wrong AND memory.archived_as IS NOT 'forgotten';
