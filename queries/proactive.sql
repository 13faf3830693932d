-- name: state
SELECT * FROM proactive WHERE chat_id = :chat;

-- name: circumstances
-- What bears on speaking in a chat, and is kept outside its row of `proactive`.
SELECT c.kind = 'private' AS private, c.muted_until AS barred_until,
       c.kind = 'private' AND EXISTS (
           SELECT 1 FROM person p WHERE p.platform = c.platform AND p.external_id = c.external_id
             AND p.check_ins AND NOT p.opted_out) AS invited
FROM chat c WHERE c.id = :chat;

-- name: hold
UPDATE proactive SET held = :why, held_at = :now WHERE chat_id = :chat;

-- name: bar
UPDATE chat SET muted_until = max(muted_until, :until) WHERE id = :chat;

-- name: save
REPLACE INTO proactive (chat_id, enabled, willingness, seen, calls, allowance, backoff, streak,
                        decided_at, spoke_at, drifted_at, cooldown_until, held, held_at,
                        opened_at, openers, unanswered, declined)
VALUES (:chat_id, :enabled, :willingness, :seen, :calls, :allowance, :backoff, :streak,
        :decided_at, :spoke_at, :drifted_at, :cooldown_until, :held, :held_at,
        :opened_at, :openers, :unanswered, :declined);

-- name: enabled_chats
SELECT chat_id FROM proactive WHERE enabled
UNION
SELECT c.id FROM chat c JOIN person p USING (platform, external_id)
WHERE c.kind = 'private' AND p.check_ins;

-- name: private_chats
SELECT c.id FROM person p JOIN chat c USING (platform, external_id)
WHERE p.id = :person AND c.kind = 'private';

-- name: check_ins
SELECT check_ins, opted_out FROM person WHERE id = :person;

-- name: set_check_ins
UPDATE person SET check_ins = :wanted WHERE id = :person;

-- name: groups
SELECT id, platform, external_id, name FROM visible_chat WHERE kind = 'group' ORDER BY id;

-- name: lines
-- Newest first. With :window, only what came after the last /new or /reset.
SELECT * FROM (
    SELECT m.id, m.person_id, m.sent_at, m.text, m.to_bot, m.reply_to,
           (SELECT person_id FROM visible_message WHERE id = m.reply_to) AS replied_person_id,
           (SELECT name FROM visible_member
            WHERE chat_id = :chat AND person_id = m.person_id) AS name
    FROM visible_message m WHERE m.chat_id = :chat
    ORDER BY m.sent_at DESC, m.id DESC LIMIT :limit
) WHERE NOT :window OR id > (SELECT recent_after FROM chat WHERE id = :chat);

-- name: named
-- The other members' names that occur in a text.
SELECT name FROM visible_member
WHERE chat_id = :chat AND person_id <> :speaker AND instr(lower(:text), lower(name));

-- name: members_called
SELECT m.person_id FROM visible_member m JOIN person p ON p.id = m.person_id
WHERE m.chat_id = :chat AND (p.external_id IN (SELECT value FROM json_each(:words))
                             OR m.name IN (SELECT value FROM json_each(:words)));

-- name: candidate
SELECT c.*, m.person_id, m.text, m.sent_at, m.external_id
FROM candidate c CROSS JOIN visible_message m ON m.id = c.message_id WHERE c.chat_id = :chat;

-- name: set_candidate
REPLACE INTO candidate (chat_id, message_id, mode, signals, score, due_at)
VALUES (:chat, :message, :mode, :signals, :score, :due_at);

-- name: drop_candidate
DELETE FROM candidate WHERE chat_id = :chat;

-- name: drop_candidate_for
-- Unscoped: writes only.
DELETE FROM candidate
WHERE chat_id = (SELECT id FROM chat
                 WHERE platform = :platform AND kind = 'group' AND external_id = :group)
  AND (SELECT external_id FROM message WHERE id = candidate.message_id) IS :external_id
  AND mode <> 'watch'
RETURNING chat_id;

-- name: watched
SELECT person_id, word, until FROM visible_watch WHERE chat_id = :chat AND until > :now;

-- name: watch
-- Unscoped: writes only.
-- A group watches at most 20 people and 10 words; the oldest make room.
REPLACE INTO watch (chat_id, person_id, word, decision_id, until)
SELECT :chat, value, NULL, :decision, :until FROM json_each(:people)
UNION ALL SELECT :chat, NULL, value, :decision, :until FROM json_each(:words);

DELETE FROM watch WHERE rowid IN (
    SELECT rowid FROM watch WHERE chat_id = :chat AND word IS NULL
    ORDER BY until DESC, rowid DESC LIMIT -1 OFFSET 20);
DELETE FROM watch WHERE rowid IN (
    SELECT rowid FROM watch WHERE chat_id = :chat AND word IS NOT NULL
    ORDER BY until DESC, rowid DESC LIMIT -1 OFFSET 10);

-- name: unwatch
-- Unscoped: writes only.
-- With :people NULL, everyone and every word.
DELETE FROM watch WHERE chat_id = :chat
  AND (:people IS NULL OR person_id IN (SELECT value FROM json_each(:people)));

-- name: unwatch_decided
-- Unscoped: writes only.
DELETE FROM watch WHERE chat_id = :chat AND decision_id IS NOT NULL;

-- name: begin
-- Unscoped: writes only.
-- Until it is concluded, deleting anything in the chat wipes it.
DELETE FROM decision WHERE id IN (
    SELECT id FROM decision WHERE chat_id = :chat ORDER BY id DESC LIMIT -1 OFFSET 499);
INSERT INTO decision (chat_id, persona, decided_at, mode, signals, outcome, shown_from)
VALUES (:chat, :persona, :now, :mode, :signals, 'unfinished', 0) RETURNING id;

-- name: is_intact
-- Unscoped: a yes or no.
SELECT shown_from IS NOT NULL FROM decision WHERE id = :id;

-- name: conclude
-- Unscoped: writes only.
UPDATE decision SET outcome = :outcome, said_id = :said WHERE id = :id;
UPDATE decision SET topic = :topic, reason = :reason, shown_from = :shown_from
WHERE id = :id AND shown_from IS NOT NULL;

-- name: unsay
-- Unscoped: writes only.
DELETE FROM message WHERE id = (SELECT said_id FROM decision WHERE id = :id);
UPDATE decision SET outcome = 'unsent', said_id = NULL WHERE id = :id;

-- name: decisions
-- Newest first.
SELECT d.id, d.chat_id, d.decided_at, d.mode, d.signals, d.outcome, d.topic, d.reason, d.shown_from,
       (SELECT text FROM visible_message WHERE id = d.said_id) AS said
FROM sight s CROSS JOIN visible_decision d ON s.area = 'memory' AND d.chat_id = s.chat_id
WHERE (:chat IS NULL OR s.chat_id = :chat) AND (:outcome IS NULL OR d.outcome = :outcome)
ORDER BY d.id DESC LIMIT :limit OFFSET :offset;

-- name: tally
SELECT d.mode, d.outcome, count(*) AS count
FROM sight s CROSS JOIN visible_decision d ON s.area = 'memory' AND d.chat_id = s.chat_id
WHERE (:chat IS NULL OR s.chat_id = :chat)
GROUP BY d.mode, d.outcome;

-- name: unasked_plans
-- Oldest first. In a group, the plans that members told of there themselves. In private, every plan
-- that was told of there, and the bot's dated promises.
SELECT p.*, (SELECT name FROM visible_member WHERE chat_id = :chat AND person_id = p.person_id) AS name
FROM (
    SELECT m.id, m.chat_id, m.kind, m.text, m.said_at, m.event_at, m.expires_at,
           iif(:private, (SELECT person_id FROM visible_member WHERE chat_id = :chat), m.subject_id) AS person_id
    FROM visible_memory m
    WHERE m.chat_id = :chat AND m.event_at BETWEEN :earliest AND :latest AND m.state <> 'ended'
      AND (m.kind = 'plan' AND m.subject_id = ifnull(m.speaker_id, m.subject_id)
           OR :private AND m.kind IN ('plan', 'own'))
      AND NOT EXISTS (SELECT 1 FROM asked_plan WHERE memory_id = m.id)
) p WHERE p.person_id IS NOT NULL ORDER BY p.event_at, p.id;

-- name: plan_stands
SELECT 1 FROM visible_memory WHERE id = :id AND state <> 'ended';

-- name: lines_since
-- The members' lines, newest first.
SELECT text, sent_at FROM visible_message
WHERE chat_id = :chat AND sent_at > :since AND person_id IS NOT NULL
ORDER BY sent_at DESC LIMIT :limit;

-- name: unask_plan
DELETE FROM asked_plan WHERE memory_id = :id;

-- name: ask_plan
INSERT OR IGNORE INTO asked_plan (memory_id) SELECT id FROM visible_memory WHERE id = :id;
