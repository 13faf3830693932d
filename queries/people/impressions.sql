-- name: exchanges
-- A person's lines that the bot has answered since its last impression of them, newest first.
SELECT * FROM (
    SELECT m.id, m.sent_at, m.text,
           (SELECT text FROM visible_message WHERE reply_to = m.id AND +person_id IS NULL) AS answer
    FROM visible_message m
    WHERE m.person_id = :person AND +m.chat_id = :chat AND m.to_bot AND m.sent_at <= :until
      AND m.sent_at > ifnull((SELECT max(said_at) FROM visible_impression
                              WHERE chat_id = :chat AND person_id = :person), :until - 365 * 86400)
    ORDER BY m.sent_at DESC, m.id DESC
) WHERE answer IS NOT NULL LIMIT :limit;

-- name: impress
-- Unscoped: writes only. What the model leaves out stays as it was.
INSERT INTO impression (chat_id, persona, person_id, relationship, traits, text, said_at)
VALUES (:chat, :persona, :person, :relationship, :traits, :text, :at)
ON CONFLICT DO UPDATE SET
    relationship = iif(:relationship = '', relationship, :relationship),
    traits = iif(:traits = '', traits, :traits), text = iif(:text = '', text, :text), said_at = :at,
    revisions = revisions + 1
RETURNING id;

-- name: set_favour
REPLACE INTO favour (person_id, persona, value, changed_at) VALUES (:person, :persona, :value, :now);

-- name: move_favour
REPLACE INTO favour (person_id, persona, value, changed_at, gained) VALUES (:person, :persona, :value, :at, :gained);

-- name: last_favour
SELECT value, changed_at, gained FROM visible_favour WHERE person_id = :person ORDER BY changed_at DESC LIMIT 1;

-- name: last_impression
SELECT said_at, revisions FROM visible_impression WHERE chat_id = :chat AND person_id = :person
ORDER BY said_at DESC LIMIT 1;

-- name: standing
SELECT relationship, traits FROM visible_standing
WHERE person_id = :person AND relationship || traits <> '' ORDER BY here DESC, said_at DESC LIMIT 1;

-- name: impression
SELECT text FROM visible_impression WHERE person_id = :person AND text <> ''
ORDER BY chat_id IS (SELECT chat_id FROM viewer) DESC, said_at DESC LIMIT 1;

-- name: favour
SELECT value FROM visible_favour WHERE person_id = :person ORDER BY changed_at DESC LIMIT 1;

-- name: roster
-- The members of a chat who made the latest impressions there, then those who made one elsewhere.
SELECT * FROM (
    SELECT i.person_id FROM visible_impression i CROSS JOIN member USING (chat_id, person_id)
    WHERE chat_id = :chat GROUP BY i.person_id ORDER BY max(i.said_at) DESC, i.person_id LIMIT :limit
)
UNION ALL
SELECT * FROM (
    SELECT person_id FROM visible_member m
    WHERE chat_id = :chat AND (SELECT max(here) FROM visible_standing WHERE person_id = m.person_id) = 0
    ORDER BY person_id LIMIT :limit
)
LIMIT :limit;
