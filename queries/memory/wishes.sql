-- name: standing
-- A person's wishes in one chat, newest first.
SELECT * FROM current_memory WHERE subject_id = :person AND +chat_id = :chat AND kind = 'wish'
ORDER BY said_at DESC, id DESC;
