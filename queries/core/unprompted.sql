-- name: is_among_latest
SELECT 1 FROM visible_decision
WHERE chat_id = :chat AND said_id IN (
    SELECT id FROM visible_message WHERE chat_id = :chat ORDER BY sent_at DESC, id DESC LIMIT :lines)
LIMIT 1;
