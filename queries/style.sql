-- name: items
-- A page of what is in sight, most used first. A NULL filter lets everything through.
-- :review is a list of states.
SELECT s.*, c.external_id AS chat, c.name AS chat_name, count(*) OVER () AS total
FROM visible_style s JOIN chat c ON c.id = s.chat_id
WHERE (:kind IS NULL OR s.kind = :kind) AND (:chat IS NULL OR s.chat_id = :chat)
  AND (:emotion IS NULL OR s.emotion = :emotion)
  AND (:review IS NULL OR s.review IN (SELECT value FROM json_each(:review)))
  AND instr(lower(s.phrase || ' ' || s.note), lower(:search))
ORDER BY s.count DESC, s.id DESC LIMIT :limit OFFSET :offset;

-- name: item
SELECT * FROM visible_style WHERE kind = :kind AND id = :id;

-- name: named
SELECT * FROM visible_style WHERE kind = 'jargon' AND phrase = :term COLLATE NOCASE;

-- name: own
SELECT * FROM visible_style WHERE chat_id = :chat ORDER BY said_at DESC;

-- name: tallies
SELECT kind, review, emotion, count(*) AS items FROM visible_style GROUP BY 1, 2, 3;

-- name: samples
SELECT m.text FROM evidence e CROSS JOIN visible_message m ON m.id = e.message_id
WHERE e.item = :kind AND e.item_id = :id ORDER BY e.message_id DESC LIMIT :limit;

-- name: usable_expressions
-- Uses count for half after a month, so that the bot moves on when the group does.
SELECT e.id, e.style AS phrase, e.situation AS note, e.keywords, e.emotion, e.chat_id,
       e.count / (1 + max(:now - e.said_at, 0) / (30 * 86400.0)) AS weight
FROM sight s CROSS JOIN visible_expression e ON s.area = 'style' AND e.chat_id = s.chat_id
WHERE e.review = 'approved' OR NOT :approved_only AND e.review <> 'rejected'
ORDER BY weight DESC, e.id DESC LIMIT 300;

-- name: usable_jargon
-- Terms that may be in :text. A pooled group's meaning stands in only where this chat has none.
SELECT j.term AS phrase, j.meaning AS note, j.chat_id
FROM sight s CROSS JOIN visible_jargon j ON s.area = 'style' AND j.chat_id = s.chat_id
WHERE instr(:text, lower(j.term)) AND j.meaning <> ''
  AND (j.review = 'approved' OR NOT :approved_only AND j.review <> 'rejected')
  AND (j.chat_id = :chat OR NOT EXISTS (
      SELECT 1 FROM visible_jargon own WHERE own.chat_id = :chat AND own.term = j.term
        AND (own.meaning <> '' OR own.review = 'rejected')))
ORDER BY j.chat_id <> :chat, length(j.term) DESC, j.count DESC;

-- name: lines
-- Newest first.
SELECT id, person_id, text, sent_at, to_bot, persona FROM visible_message
WHERE chat_id = :chat AND sent_at <= ifnull(:until, 1 << 62)
ORDER BY sent_at DESC, id DESC LIMIT :limit;

-- name: quoted
SELECT q.text FROM visible_message m CROSS JOIN visible_message q ON q.id = m.reply_to
WHERE m.id = :message;

-- name: count_messages
SELECT count(*) FROM json_each(:ids) j CROSS JOIN visible_message m ON m.id = j.value;

-- name: add_expression
INSERT INTO expression (chat_id, persona, style, situation, keywords, emotion, count, said_at)
VALUES (:chat, :persona, :phrase, :note, :keywords, :emotion, :count, :at) RETURNING id;

-- name: add_jargon
INSERT INTO jargon (chat_id, persona, term, meaning, count, said_at)
VALUES (:chat, :persona, :phrase, :note, :count, :at) ON CONFLICT DO NOTHING RETURNING id;

-- name: save
-- Unscoped: writes only, to a row that was read through visible_style.
UPDATE expression
SET style = :phrase, situation = :note, emotion = :emotion, count = :count, review = :review,
    said_at = :said_at, tried_at = :tried_at, asked_at = :asked_at
WHERE :kind = 'expression' AND id = :id;
UPDATE jargon
SET term = :phrase, meaning = :note, count = :count, review = :review,
    said_at = :said_at, tried_at = :tried_at, asked_at = :asked_at
WHERE :kind = 'jargon' AND id = :id;

-- name: delete
DELETE FROM expression WHERE :kind = 'expression' AND id = :id;
DELETE FROM jargon WHERE :kind = 'jargon' AND id = :id;

-- name: vetoes
SELECT fingerprint FROM style_veto WHERE chat_id = :chat;

-- name: set_veto
DELETE FROM style_veto WHERE chat_id = :chat AND fingerprint = :fingerprint;
INSERT INTO style_veto (chat_id, fingerprint) SELECT :chat, :fingerprint WHERE :rejected;

-- name: progress
SELECT learned_at, unlearned, unchecked FROM style_progress WHERE chat_id = :chat;

-- name: advance
-- :learned_at is NULL if these :messages were digested without learning style from them.
INSERT OR IGNORE INTO style_progress (chat_id) VALUES (:chat);
UPDATE style_progress
SET unchecked = unchecked + :messages, learned_at = ifnull(:learned_at, learned_at),
    unlearned = iif(:learned_at IS NULL, unlearned + :messages, 0)
WHERE chat_id = :chat;

-- name: note_check
UPDATE style_progress SET unchecked = 0 WHERE chat_id = :chat;

-- name: queue
-- The chats with messages that style has not been learned from, fullest first.
SELECT *, count(*) OVER () AS total FROM (
    SELECT c.id AS chat_id, c.external_id AS chat, c.name AS chat_name, p.learned_at,
           ifnull(p.unlearned, 0) + (SELECT count(*) FROM visible_message m
                                     WHERE m.chat_id = c.id AND m.digest = 'waiting'
                                       AND m.sent_at > ifnull(p.learned_at, 0)
                                       AND m.digest <> 'done') AS messages -- as its index is declared
    FROM visible_chat c LEFT JOIN style_progress p ON p.chat_id = c.id
) WHERE messages ORDER BY messages DESC LIMIT :limit OFFSET :offset;

-- name: to_check
SELECT * FROM visible_style
WHERE review = 'pending' AND tried_at IS NULL AND kind IN (SELECT value FROM json_each(:kinds))
ORDER BY count DESC, id DESC LIMIT :limit;

-- name: review_chat
SELECT * FROM chat
WHERE session <> '' AND :name IN (external_id, platform || ':' || external_id, session)
ORDER BY kind = 'private' DESC LIMIT 1;

-- name: is_awaiting_answer
SELECT 1 FROM visible_style WHERE review IN ('pending', 'checked') AND asked_at > :since LIMIT 1;

-- name: to_ask
-- What was learned in a private chat is never sent to another.
SELECT s.*, c.external_id AS chat FROM visible_style s JOIN chat c ON c.id = s.chat_id
WHERE s.review IN ('pending', 'checked') AND s.asked_at IS NULL AND s.note <> ''
  AND (c.kind = 'group' OR c.id = :chat)
ORDER BY s.count DESC, s.id LIMIT :limit;
