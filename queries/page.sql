-- The page's lists. Messages and memories are paged by the last row shown, never by an offset.

-- name: chats
-- Unscoped: a time, and whether the settings let each chat be served. The latest to speak comes first.
SELECT c.id, c.platform, c.kind, c.external_id,
       iif(c.name = '' AND c.kind = 'private',
           ifnull((SELECT name FROM visible_member WHERE chat_id = c.id), ''), c.name) AS name,
       EXISTS (SELECT 1 FROM served_chat WHERE id = c.id) AS served,
       (SELECT sent_at FROM message WHERE chat_id = c.id ORDER BY sent_at DESC LIMIT 1) AS active_at
FROM visible_chat c ORDER BY active_at DESC, c.id;

-- name: chat_counts
-- Unscoped: counts, for an admin.
SELECT (SELECT count(*) FROM member WHERE chat_id = :chat) AS members,
       (SELECT count(*) FROM current_memory WHERE chat_id = :chat) AS memories,
       (SELECT count(*) FROM visible_message
        WHERE chat_id = :chat AND digest = 'waiting' AND digest <> 'done') AS waiting,
       (SELECT hour FROM daily_report WHERE chat_id = :chat) AS report_hour;

-- name: days
-- Unscoped: counts, for an admin. :days lists each day as [date, start, end].
SELECT d.value ->> 0 AS day,
       (SELECT count(*) FROM chat c CROSS JOIN message m ON m.chat_id = c.id
        WHERE c.id BETWEEN ifnull(:chat, 0) AND ifnull(:chat, 1 << 62)
          AND m.sent_at >= d.value ->> 1 AND m.sent_at < d.value ->> 2) AS messages,
       ifnull(iif(:chat IS NULL,
                  (SELECT sum(input_tokens + output_tokens) FROM spending WHERE day = d.value ->> 0),
                  (SELECT tokens FROM chat_spending WHERE chat_id = :chat AND day = d.value ->> 0)), 0) AS tokens
FROM json_each(:days) d ORDER BY d.key;

-- name: messages
-- The newest of each chat, merged; or one person's.
SELECT m.* FROM sight s CROSS JOIN json_each((SELECT json_group_array(id) FROM (
    SELECT id FROM visible_message
    WHERE chat_id = s.chat_id AND sent_at BETWEEN :since AND :until AND (sent_at < :until OR id < :before)
    ORDER BY sent_at DESC, id DESC LIMIT :limit
))) newest CROSS JOIN visible_message m ON m.id = newest.value
WHERE :person IS NULL AND s.area = 'memory' AND s.chat_id = ifnull(:chat, s.chat_id)
UNION ALL
SELECT * FROM (
    SELECT * FROM visible_message
    WHERE person_id = :person AND +chat_id = ifnull(:chat, +chat_id)
      AND sent_at BETWEEN :since AND :until AND (sent_at < :until OR id < :before)
    ORDER BY sent_at DESC, id DESC LIMIT :limit)
ORDER BY sent_at DESC, id DESC LIMIT :limit;

-- name: chats_by_last_line
-- Unscoped: ids.
SELECT s.chat_id, (
    SELECT max(item_id) FROM (
        SELECT item_id FROM entry WHERE key BETWEEN s.chat_id << 33 AND (s.chat_id << 33) + 0xFFFFFFFF
        ORDER BY key DESC LIMIT :limit)
) AS last_id
FROM sight s WHERE s.area = 'memory' AND s.chat_id = ifnull(:chat, s.chat_id) AND last_id ORDER BY last_id DESC;

-- name: matching
-- Unscoped: the index only proposes keys.
-- One chat's, in the order of logging, which is the index's.
SELECT e.item_id FROM entry_terms t CROSS JOIN visible_entry e ON e.key = t.rowid
WHERE entry_terms MATCH :match AND t.rowid BETWEEN :chat << 33 AND (:chat << 33) + 0xFFFFFFFF
  AND e.item_id < :before AND e.said_at BETWEEN :since AND :until
  AND EXISTS (SELECT 1 FROM visible_message WHERE id = e.item_id)
ORDER BY t.rowid DESC LIMIT :limit;

-- name: memories
-- Searched as plain text, since archived ones are not in the index. `total` counts this page and those after it.
-- Withheld: the page shows what was forgotten, so that it can be restored.
-- Unscoped: the search reads the stored text, since masking every row is slow. What is shown is masked.
SELECT m.*, shown.total FROM (
    SELECT m.id, count(*) OVER () AS total
    FROM sight s CROSS JOIN stored_memory m ON m.chat_id = s.chat_id CROSS JOIN memory raw ON raw.id = m.id
    WHERE s.area = 'memory' AND s.chat_id BETWEEN ifnull(:chat, 0) AND ifnull(:chat, 1 << 62)
      AND m.said_at BETWEEN :since AND :until AND (m.said_at < :until OR m.id < :before)
      AND (:person IS NULL OR +m.subject_id = :person) AND :kind IN ('', m.kind) AND :state IN ('', m.state)
      AND instr(lower(raw.text || ' ' || raw.keywords), lower(:search))
    ORDER BY m.said_at DESC, m.id DESC LIMIT :limit
) shown CROSS JOIN stored_memory m ON m.id = shown.id ORDER BY m.said_at DESC, m.id DESC;

-- name: sources
-- Withheld: the page shows what a forgotten or corrected memory rested on.
SELECT m.* FROM evidence e CROSS JOIN stored_message m ON m.id = e.message_id
WHERE e.item = :item AND e.item_id = :id AND e.role <> 'ending' ORDER BY m.sent_at, m.id LIMIT 50;

-- name: history
-- A memory's successors, and all that any of those replaced.
-- Withheld: as `memories`.
WITH RECURSIVE line (id) AS (
    SELECT :id
    UNION SELECT m.replaced_by FROM line CROSS JOIN stored_memory m ON m.id = line.id
    UNION SELECT m.id FROM line CROSS JOIN stored_memory m ON m.replaced_by = line.id
    LIMIT 100
)
SELECT m.* FROM line CROSS JOIN stored_memory m ON m.id = line.id ORDER BY m.said_at DESC, m.id DESC;

-- name: member
SELECT m.*, p.external_id, p.opted_out, p.check_ins, p.shares_profile,
       EXISTS (SELECT 1 FROM visible_member
               WHERE chat_id = :chat AND name = m.name AND person_id <> :person) AS has_namesake
FROM visible_member m JOIN person p ON p.id = m.person_id WHERE m.chat_id = :chat AND m.person_id = :person;

-- name: members
-- Each person once, as they are known in the chat where they spoke last.
SELECT m.*, (SELECT value FROM visible_favour WHERE person_id = m.person_id ORDER BY changed_at DESC) AS favour,
       i.relationship, i.traits, i.text AS impression
FROM (
    SELECT m.chat_id, m.person_id, m.name, max(m.seen_at) AS seen_at, count(*) AS chats,
           p.external_id, p.opted_out, count(*) OVER () AS total
    FROM sight s CROSS JOIN visible_member m ON s.area = 'memory' AND m.chat_id = s.chat_id
    CROSS JOIN person p ON p.id = m.person_id
    WHERE s.chat_id = ifnull(:chat, s.chat_id)
      AND (instr(lower(m.name || ' ' || p.external_id), lower(:search)) OR EXISTS (
          SELECT 1 FROM visible_alias
          WHERE chat_id = m.chat_id AND person_id = m.person_id AND instr(lower(name), lower(:search))))
    GROUP BY m.person_id ORDER BY seen_at DESC, m.person_id LIMIT :limit OFFSET :offset
) m LEFT JOIN visible_impression i ON i.id = (
    SELECT id FROM visible_impression WHERE chat_id = m.chat_id AND person_id = m.person_id
    ORDER BY said_at DESC)
ORDER BY m.seen_at DESC, m.person_id;

-- name: chats_of
SELECT chat_id FROM visible_member WHERE person_id = :person ORDER BY seen_at DESC;

-- name: always_told
-- A person's wishes in one chat, and what must not be overlooked.
SELECT * FROM current_memory
WHERE subject_id = :person AND iif(kind = 'wish', +chat_id = :chat, vital AND kind NOT IN ('summary', 'own'))
ORDER BY said_at DESC, id DESC;

-- name: impression
SELECT id, persona FROM visible_impression WHERE chat_id = :chat AND person_id = :person ORDER BY said_at DESC;

-- name: set_impression
-- Unscoped: writes only.
INSERT INTO impression (chat_id, persona, person_id, relationship, traits, text, said_at)
VALUES (:chat, :persona, :person, :relationship, :traits, :text, :now)
ON CONFLICT DO UPDATE SET relationship = :relationship, traits = :traits, text = :text, said_at = :now;

-- name: totals
-- Scans: only when the overview is opened, and of the messages only an index.
-- Unscoped: counts, for an admin. Each is the length of a list.
SELECT (SELECT count(*) FROM message) - (SELECT count(*) FROM hidden_message) AS messages,
       (SELECT count(DISTINCT person_id) FROM member) AS people,
       (SELECT count(*) FROM current_memory) AS memories, (SELECT count(*) FROM chat) AS chats;

-- name: faults
-- Unscoped: an error's text is for admins. `retry_at` is NULL once the work has stopped failing.
SELECT f.name, f.failed_at, f.error,
       (SELECT min(retry_at) FROM job WHERE name = f.name AND failures) AS retry_at
FROM fault f ORDER BY f.failed_at DESC;

-- name: clear_faults
-- Unscoped: writes only.
DELETE FROM fault WHERE NOT EXISTS (SELECT 1 FROM job WHERE name = fault.name AND failures);

-- name: waiting_chats
SELECT id FROM visible_chat c WHERE EXISTS (
    SELECT 1 FROM visible_message WHERE chat_id = c.id AND digest = 'waiting' AND digest <> 'done');

-- name: has_job
SELECT EXISTS (SELECT 1 FROM job WHERE name = :name);

-- name: older_messages
-- Unscoped: a count, for an admin.
SELECT (SELECT count(*) FROM chat c CROSS JOIN message m ON m.chat_id = c.id AND m.sent_at < :before)
     - (SELECT count(*) FROM chat c CROSS JOIN message m ON m.chat_id = c.id
        WHERE m.digest = 'expired' AND m.digest <> 'done' AND m.sent_at < :before);

-- name: going_with_message
-- Unscoped: counts, by the keys of survey.COUNTED.
WITH line (id) AS (SELECT :id UNION SELECT id FROM message WHERE reply_to = :id AND +person_id IS NULL),
learned AS (SELECT DISTINCT e.item, e.item_id FROM line CROSS JOIN evidence e ON e.message_id = line.id
            WHERE e.role = 'source')
SELECT (SELECT count(*) FROM line) AS messages,
       (SELECT count(*) FROM learned WHERE item = 'memory') AS memories,
       (SELECT count(*) FROM learned WHERE item = 'edge') AS links,
       (SELECT count(*) FROM learned WHERE item = 'profile') AS profile_values;

-- name: going_with_memory
-- Unscoped: as `going_with_message`.
SELECT 1 + (SELECT count(*) FROM premise WHERE memory_id = :id) AS memories,
       (SELECT count(*) FROM edge WHERE memory_id = :id) AS links,
       (SELECT count(*) FROM profile WHERE memory_id = :id) AS profile_values;

-- name: graph_chat
-- The chat whose graph grew last.
SELECT s.chat_id FROM sight s WHERE s.area = 'memory'
ORDER BY (SELECT id FROM visible_edge WHERE chat_id = s.chat_id ORDER BY id DESC LIMIT 1) DESC LIMIT 1;

-- name: nodes_named
SELECT n.* FROM visible_node n
WHERE n.chat_id = :chat AND instr(lower(ifnull(
    (SELECT name FROM visible_member WHERE chat_id = n.chat_id AND person_id = n.person_id), n.name)), lower(:search))
ORDER BY n.id DESC LIMIT :limit;

-- Why a reply was given what it was

-- name: replies
SELECT r.* FROM sight s CROSS JOIN last_recall r ON r.chat_id = s.chat_id
WHERE s.area = 'memory' AND s.chat_id = ifnull(:chat, s.chat_id) ORDER BY r.id DESC LIMIT :limit OFFSET :offset;

-- name: reply
SELECT r.* FROM last_recall r CROSS JOIN visible_chat c ON c.id = r.chat_id WHERE r.id = :id;

-- name: message
-- Withheld: for the page, which says so.
SELECT m.*, EXISTS (SELECT 1 FROM withheld w CROSS JOIN withholding r ON r.id = w.withholding_id
                    WHERE w.message_id = m.id AND r.reason = 'wrong') AS wrong,
       (SELECT max(withholding_id) FROM withheld WHERE message_id = m.id) AS withholding_id
FROM stored_message m WHERE m.id = :id;

-- name: answer
SELECT * FROM visible_message WHERE reply_to = :question AND +person_id IS NULL ORDER BY id LIMIT 1;

-- name: indexed_anywhere
-- Unscoped: the index only proposes keys.
SELECT e.item, e.item_id FROM entry_terms t CROSS JOIN visible_entry e ON e.key = t.rowid
WHERE entry_terms MATCH :match AND t.rowid BETWEEN ifnull(:chat << 33, 0) AND ifnull((:chat + 1 << 33) - 1, 1 << 62)
ORDER BY t.rowid DESC LIMIT :limit;

-- name: withheld_here
-- Withheld: for the page, to say why they were not given. They are not in the index.
-- Scans: what is withheld, which is little.
SELECT * FROM (
    SELECT 'message', m.id, m.text FROM withheld w CROSS JOIN stored_message m ON m.id = w.message_id
    ORDER BY w.message_id DESC LIMIT :limit)
UNION ALL
SELECT * FROM (
    SELECT 'memory', m.id, m.text || ' ' || m.keywords || ' ' || m.cues
    FROM sight s CROSS JOIN stored_memory m ON s.area = 'memory' AND m.chat_id = s.chat_id
    WHERE m.is_withheld AND m.archived_as IS NOT 'repeat' ORDER BY m.id DESC LIMIT :limit);

-- name: in_sight
SELECT iif(:item = 'memory', EXISTS (SELECT 1 FROM visible_memory WHERE id = :id),
           EXISTS (SELECT 1 FROM visible_message WHERE id = :id));

-- name: withheld_sample
-- Withheld: for the page, so that a request can be recognised and undone.
SELECT chat_id, text FROM stored_memory WHERE withholding_id = :request
UNION ALL
SELECT m.chat_id, m.text FROM withheld w CROSS JOIN stored_message m ON m.id = w.message_id
WHERE w.withholding_id = :request
LIMIT 1;
