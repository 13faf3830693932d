-- name: is_unwanted
-- Unscoped: a yes or no. Platforms reuse ids, so an id alone does not make a duplicate.
SELECT EXISTS (SELECT 1 FROM person WHERE id = :person AND opted_out)
    OR EXISTS (SELECT 1 FROM retraction
               WHERE chat_id = :chat AND external_id = :external_id AND :at <= retracted_at + 60)
    OR EXISTS (SELECT 1 FROM message INDEXED BY message_by_external_id
               WHERE chat_id = :chat AND external_id = :external_id AND person_id = :person
                 AND (sent_at = :at OR text = :text));

-- name: find
-- Unscoped: an id, within the asking chat.
SELECT max(id) FROM message WHERE chat_id = :chat AND external_id = :external_id;

-- name: add
INSERT INTO message (chat_id, person_id, sent_at, text, external_id, reply_to, to_bot, persona)
VALUES (:chat, :person, :at, :text, :external_id, :reply_to, :to_bot, :persona)
RETURNING id;

-- name: count_exchange
-- Unscoped: writes only.
UPDATE member SET exchanges = exchanges + 1 WHERE chat_id = :chat AND person_id = :person;

-- name: retract
-- Unscoped: writes only.
DELETE FROM message WHERE id = :message;
REPLACE INTO retraction (chat_id, external_id, retracted_at) VALUES (:chat, :external_id, :now);

-- name: clear_recent
-- Unscoped: writes only.
UPDATE chat SET recent_after = (SELECT ifnull(max(id), 0) FROM message) WHERE id = :chat;

-- name: latest
-- Newest first. With :window, only what came after the last /new or /reset.
SELECT * FROM (
    SELECT m.id, m.person_id, m.sent_at, m.text, m.to_bot, m.reply_to,
           (SELECT person_id FROM visible_message WHERE id = m.reply_to) AS replied_person_id
    FROM visible_message m WHERE m.chat_id = :chat
    ORDER BY m.sent_at DESC, m.id DESC LIMIT :limit
) WHERE NOT :window OR id > (SELECT recent_after FROM chat WHERE id = :chat);

-- name: counts
-- Unscoped: a chat that is wholly in sight is counted from an index, without reading its rows.
SELECT (SELECT ifnull(sum(iif(s.person_id IS NULL AND s.persona IS NULL,
            (SELECT count(*) FROM message WHERE chat_id = s.chat_id) - (SELECT count(*) FROM message
             WHERE chat_id = s.chat_id AND digest IN ('filtered', 'expired') AND digest <> 'done'),
            (SELECT count(*) FROM visible_message WHERE chat_id = s.chat_id))), 0)
        FROM sight s WHERE s.area = 'memory') AS messages,
       (SELECT count(*) FROM sight s CROSS JOIN current_memory m
        ON s.area = 'memory' AND m.chat_id = s.chat_id) AS memories;
