-- name: has_opted_out
SELECT opted_out FROM person WHERE id = :id;

-- name: is_retracted
SELECT 1 FROM retraction
WHERE chat_id = :chat_id AND external_id = :external_id AND :sent_at <= retracted_at + 60;

-- name: take_withholding
-- Unscoped: writes only. The export knows of a correction or a forgetting that this file does not.
-- Restoring makes a memory lasting, which tells that it has come back since.
UPDATE memory SET wrong = 1, ended_at = ifnull(ended_at, :ended_at) WHERE id = :id AND :wrong AND NOT wrong;

UPDATE memory SET archived_at = :archived_at, archived_as = 'forgotten', by_admin = ifnull(:by_admin, 0),
                  withholding_id = :withholding_id
WHERE id = :id AND :archived_as = 'forgotten' AND archived_at IS NULL AND lasting <= :lasting;

-- name: withheld_by_lines
-- Unscoped: ids. Scans: once for an export. What is kept from models by a line that it cites.
SELECT e.item, e.item_id, e.message_id FROM withheld w CROSS JOIN evidence e USING (message_id)
WHERE CASE e.item
    WHEN 'memory' THEN (SELECT kind IN ('summary', 'pattern', 'own') FROM memory WHERE id = e.item_id)
    WHEN 'profile' THEN (SELECT memory_id IS NULL FROM profile WHERE id = e.item_id)
    ELSE e.item IN ('impression', 'alias') END;

-- name: withheld_memories
-- Unscoped: ids. Scans: once for an export.
SELECT id FROM memory WHERE wrong OR archived_at IS NOT NULL;
