-- name: has_opted_out
SELECT opted_out FROM person WHERE id = :id;

-- name: is_retracted
SELECT 1 FROM retraction
WHERE chat_id = :chat_id AND external_id = :external_id AND :sent_at <= retracted_at + 60;
