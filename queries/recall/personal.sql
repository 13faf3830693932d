-- A person's own notes, and the past that they share with the bot. "Here" is the viewer's chat.

-- name: notes
-- What has ended is left out. What has merely run out, such as last month's illness, may still matter.
-- Unscoped: the terms of visible memories.
SELECT e.key, m.id, m.kind, m.state = 'current', e.tokens, t.terms FROM (
    SELECT id, kind, state FROM visible_memory
    WHERE subject_id = :person AND state <> 'ended' AND kind NOT IN ('summary', 'wish', 'own')
    ORDER BY said_at DESC LIMIT :limit
) m
CROSS JOIN entry e ON e.item = 'memory' AND e.item_id = m.id CROSS JOIN memory_terms t ON t.key = e.key;

-- name: unlearned
-- The person's latest statements here that the digest has yet to read.
SELECT e.key, m.id, e.tokens, substr(m.text, 1, 300) FROM (
    SELECT id, text FROM visible_message
    WHERE chat_id = (SELECT chat_id FROM viewer) AND digest = 'waiting' AND digest <> 'done'
      AND +person_id = :person AND sent_at > :since
    ORDER BY sent_at DESC LIMIT :limit
) m CROSS JOIN visible_entry e ON e.item = 'message' AND e.item_id = m.id
WHERE e.traits & :speaks_of_self AND NOT e.traits & :asks;

-- name: vital
SELECT id FROM current_memory
WHERE subject_id = :person AND vital AND kind NOT IN ('summary', 'wish', 'own')
ORDER BY speaker_id IS NOT subject_id AND speaker_id IS NOT NULL, said_at DESC;

-- name: own_words
-- What the bot has said of itself, and promised this person.
-- Unscoped: the terms of visible memories.
SELECT e.key, m.id, m.kind, m.state = 'current', e.tokens, t.terms FROM sight s
CROSS JOIN entry_terms own ON entry_terms MATCH 'k0own'
    AND own.rowid BETWEEN s.chat_id << 33 AND (s.chat_id + 1 << 33) - 1
CROSS JOIN entry e ON e.key = own.rowid CROSS JOIN visible_memory m ON m.id = e.item_id
CROSS JOIN memory_terms t ON t.key = e.key
WHERE s.area = 'memory' AND m.state <> 'ended' AND ifnull(m.subject_id, :person) IS :person
ORDER BY m.said_at DESC LIMIT :limit;

-- name: episodes
-- Those among the latest here that the person took part in.
-- Unscoped: the terms of visible memories.
SELECT e.key, m.id, 'summary', 1, e.tokens, t.terms FROM (
    SELECT id FROM visible_memory WHERE chat_id = (SELECT chat_id FROM viewer) AND kind = 'summary'
    ORDER BY said_at DESC LIMIT :limit
) m
CROSS JOIN entry e ON e.item = 'memory' AND e.item_id = m.id CROSS JOIN memory_terms t ON t.key = e.key
WHERE EXISTS (SELECT 1 FROM evidence c CROSS JOIN visible_message l ON l.id = c.message_id
              WHERE c.item = 'memory' AND c.item_id = m.id AND +l.person_id = :person);

-- name: lines_of_episode
-- The person's own, the fullest first.
SELECT e.item_id FROM evidence c CROSS JOIN visible_entry e ON e.item = 'message' AND e.item_id = c.message_id
WHERE c.item = 'memory' AND c.item_id = :episode AND +e.person_id = :person AND e.topics
ORDER BY e.topics DESC LIMIT :limit;

-- name: last_episodes
-- Those that the person took part in. With :story, stories come first.
SELECT id FROM (
    SELECT id, said_at, keywords FROM visible_memory
    WHERE chat_id = (SELECT chat_id FROM viewer) AND kind = 'summary' ORDER BY said_at DESC LIMIT 200
) m
WHERE EXISTS (SELECT 1 FROM evidence c CROSS JOIN visible_message l ON l.id = c.message_id
              WHERE c.item = 'memory' AND c.item_id = m.id AND +l.person_id = :person)
ORDER BY :story AND instr(keywords, 'story') DESC, said_at DESC, id DESC LIMIT :limit;

-- name: still_open
-- Their plans and passing states, and what the bot has promised them.
SELECT id FROM current_memory
WHERE subject_id = :person
  AND (kind IN ('plan', 'state') OR kind = 'own' AND (expires_at IS NOT NULL OR said_at > :promised_after))
ORDER BY said_at DESC LIMIT :limit;

-- name: opening
-- The person's first lines to the bot here, with its answers.
WITH asked AS (
    SELECT id, sent_at FROM visible_message
    WHERE person_id = :person AND +chat_id = (SELECT chat_id FROM viewer)
      AND (to_bot OR (SELECT kind FROM visible_chat WHERE id = chat_id) = 'private')
    ORDER BY sent_at LIMIT :limit
)
SELECT id, sent_at FROM (
    SELECT * FROM asked
    UNION ALL
    SELECT m.id, m.sent_at FROM asked CROSS JOIN visible_message m ON m.reply_to = asked.id AND +m.person_id IS NULL
)
WHERE sent_at < (SELECT min(sent_at) FROM asked) + 86400 ORDER BY sent_at, id LIMIT :limit;

-- name: closing
-- The last lines of an episode or, with none, of the person's talk with the bot here. Newest first.
WITH asked AS (
    SELECT id, sent_at FROM visible_message
    WHERE :episode IS NULL AND person_id = :person AND +chat_id = (SELECT chat_id FROM viewer) AND to_bot
    ORDER BY sent_at DESC LIMIT :limit
)
SELECT id FROM (
    SELECT * FROM asked
    UNION ALL
    SELECT m.id, m.sent_at FROM asked CROSS JOIN visible_message m ON m.reply_to = asked.id AND +m.person_id IS NULL
    UNION ALL
    SELECT m.id, m.sent_at FROM evidence c CROSS JOIN visible_message m ON m.id = c.message_id
    WHERE c.item = 'memory' AND c.item_id = :episode
)
ORDER BY sent_at DESC, id DESC LIMIT :limit;

-- name: acquaintance
-- When the person first and last addressed the bot here, if that is among their first or last lines.
WITH theirs AS NOT MATERIALIZED (
    SELECT id, sent_at, to_bot OR c.is_private AS to_bot FROM visible_message,
        (SELECT kind = 'private' AS is_private FROM visible_chat WHERE id = (SELECT chat_id FROM viewer)) c
    WHERE person_id = :person AND +chat_id = (SELECT chat_id FROM viewer) AND id IS NOT :but
)
SELECT (SELECT sent_at FROM theirs ORDER BY sent_at LIMIT 1) AS seen_at,
       (SELECT sent_at FROM (SELECT * FROM theirs ORDER BY sent_at LIMIT :looked_back)
        WHERE to_bot LIMIT 1) AS first_at,
       (SELECT sent_at FROM (SELECT * FROM theirs ORDER BY sent_at DESC LIMIT :looked_back)
        WHERE to_bot LIMIT 1) AS last_at
FROM visible_member m CROSS JOIN visible_chat c ON c.id = m.chat_id
WHERE m.chat_id = (SELECT chat_id FROM viewer) AND m.person_id = :person AND (m.exchanges OR c.kind = 'private');

-- name: wishes
SELECT text FROM current_memory
WHERE subject_id = :person AND kind = 'wish' AND +chat_id = (SELECT chat_id FROM viewer)
  AND ifnull(speaker_id, :person) = :person
ORDER BY said_at DESC, id DESC LIMIT :limit;
