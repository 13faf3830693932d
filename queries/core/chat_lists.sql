-- name: chats
SELECT platform, external_id, name FROM chat WHERE kind <> 'unplaced';
