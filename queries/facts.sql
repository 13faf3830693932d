-- name: same
SELECT id FROM visible_memory
WHERE chat_id = :chat_id AND text = :text AND subject_id IS :subject_id AND speaker_id IS :speaker_id
  AND ended_at IS NULL AND archived_at IS NULL;

-- name: add
INSERT INTO memory (chat_id, persona, kind, text, keywords, subject_id, speaker_id, confidence, source,
                    said_at, event_at, expires_at, lasting)
VALUES (:chat_id, :persona, :kind, :text, :keywords, :subject_id, :speaker_id, :confidence, :source,
        :said_at, :event_at, :expires_at, :lasting)
RETURNING id;

-- name: get
SELECT * FROM visible_memory WHERE id = :id;

-- name: latest
SELECT m.* FROM sight s CROSS JOIN visible_memory m ON s.area = 'memory' AND m.chat_id = s.chat_id
WHERE m.archived_at IS NULL AND m.ended_at IS NULL ORDER BY m.said_at DESC, m.id DESC LIMIT :limit;

-- name: archive
-- Unscoped: writes only.
UPDATE memory SET archived_at = :now WHERE id = :id;
