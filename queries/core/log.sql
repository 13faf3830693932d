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

-- name: find_by_part
-- Unscoped: ids, within the asking chat. A reply that was sent in parts has all of theirs, with spaces between.
SELECT id, external_id FROM (
    SELECT id, external_id FROM message WHERE chat_id = :chat ORDER BY sent_at DESC LIMIT :among
) WHERE instr(' ' || external_id || ' ', ' ' || :external_id || ' ') LIMIT 1;

-- name: last_id
-- Unscoped: an id, within the asking chat.
SELECT external_id FROM message INDEXED BY message_by_external_id
WHERE chat_id = :chat AND external_id > :prefix AND external_id < :prefix || char(1114111)
ORDER BY id DESC LIMIT 1;

-- name: note_ids
-- Unscoped: writes only.
UPDATE message SET external_id = :ids WHERE id = (
    SELECT max(id) FROM (SELECT * FROM message WHERE chat_id = :chat ORDER BY sent_at DESC LIMIT 200)
    WHERE person_id IS NULL AND external_id IS NULL AND text = :text);

-- name: keep_bot_before
-- Unscoped: writes only. The bot's lines are dated by this computer and members' by the platform. If the
-- computer is ahead, what the bot has said would sort after the line that now answers it.
UPDATE message INDEXED BY message_by_time SET sent_at = :at
WHERE chat_id = :chat AND sent_at > :at AND person_id IS NULL AND NOT EXISTS (
    SELECT 1 FROM message INDEXED BY message_by_time
    WHERE chat_id = :chat AND sent_at > :at AND person_id IS NOT NULL);

-- name: has_opted_out
SELECT opted_out FROM person WHERE id = :person;

-- name: count_exchange
-- Unscoped: writes only. A second line in answer to one message is no second exchange.
UPDATE member SET exchanges = exchanges + 1 WHERE chat_id = :chat AND person_id = :person
  AND NOT EXISTS (SELECT 1 FROM message WHERE reply_to = :message AND +person_id IS NULL);

-- name: delete
-- Unscoped: writes only.
DELETE FROM message WHERE id = :message;

-- name: note_retraction
REPLACE INTO retraction (chat_id, external_id, retracted_at) SELECT :chat, value, :now FROM json_each(:ids);

-- name: clear_own_recent
-- Unscoped: writes only.
INSERT INTO member (chat_id, person_id, recent_after)
VALUES (:chat, :person, (SELECT ifnull(max(id), 0) FROM message))
ON CONFLICT DO UPDATE SET recent_after = excluded.recent_after;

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
) WHERE NOT :window OR id > max(
    (SELECT recent_after FROM chat WHERE id = :chat),
    ifnull((SELECT recent_after FROM visible_member WHERE chat_id = :chat AND person_id = :asker), 0));

-- name: counts
-- Unscoped: a chat that is wholly in sight is counted from an index, without reading its rows.
SELECT (SELECT ifnull(sum(iif(s.person_id IS NULL AND s.persona IS NULL,
            (SELECT count(*) FROM message WHERE chat_id = s.chat_id) - (SELECT count(*) FROM message
             WHERE chat_id = s.chat_id AND digest IN ('filtered', 'expired') AND digest <> 'done'),
            (SELECT count(*) FROM visible_message WHERE chat_id = s.chat_id))), 0)
        FROM sight s WHERE s.area = 'memory') AS messages,
       (SELECT count(*) FROM sight s CROSS JOIN current_memory m
        ON s.area = 'memory' AND m.chat_id = s.chat_id) AS memories;
