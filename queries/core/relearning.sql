-- name: drop_episode
-- Unscoped: writes only.
UPDATE message SET digest = 'resummarise'
WHERE id IN (SELECT message_id FROM relearnable WHERE memory_id = :id AND is_summary);
DELETE FROM memory WHERE id = :id AND kind = 'summary';
