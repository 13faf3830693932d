-- Catching up on one chat. Most queries take :chat, the span from :start to :end, the :people whom
-- it is limited to, if any, and the :question that asked, which is left out.
-- :stretches lists parts of the span as [start, end, most lines].

-- name: start_of_last
-- Unscoped: a time only.
SELECT sent_at FROM message WHERE chat_id = :chat AND sent_at < :end AND id IS NOT :question
ORDER BY sent_at DESC LIMIT 1 OFFSET :lines - 1;

-- name: last_spoke
-- A member's latest lines, each with how many of other members' follow it, up to :enough.
SELECT own.sent_at, (SELECT count(*) FROM (
    SELECT 1 FROM visible_message
    WHERE chat_id = :chat AND sent_at > own.sent_at AND +person_id <> :person LIMIT :enough))
FROM (SELECT sent_at FROM visible_message WHERE person_id = :person AND +chat_id = :chat
      ORDER BY sent_at DESC LIMIT 40) own;

-- name: question
SELECT id FROM visible_message
WHERE chat_id = :chat AND sent_at > :since AND +person_id = :person AND to_bot
ORDER BY sent_at DESC, id DESC LIMIT 1;

-- name: chats
SELECT c.id, c.kind, c.external_id, c.name, c.id = v.chat_id AS here
FROM viewer v CROSS JOIN sight s CROSS JOIN chat c ON c.id = s.chat_id WHERE s.area = 'memory';

-- Topics

-- name: count_lines
-- Unscoped: only decides how much is read.
SELECT count(*) FROM (
    SELECT 1 FROM message WHERE :people = '[]' AND chat_id = :chat AND sent_at >= :start AND sent_at < :end
    UNION ALL
    SELECT 1 FROM json_each(:people) p CROSS JOIN message m ON m.person_id = p.value
    WHERE +m.chat_id = :chat AND m.sent_at >= :start AND m.sent_at < :end
    LIMIT :most);

-- name: count_episodes
-- Unscoped: only decides how much is read.
SELECT count(*) FROM (
    SELECT 1 FROM memory WHERE chat_id = :chat AND said_at >= :start AND said_at < :end AND kind = 'summary'
    LIMIT :most);

-- name: bounds
-- Unscoped: only decides where to read.
SELECT (SELECT min(sent_at) FROM message WHERE chat_id = :chat AND sent_at >= :start),
       (SELECT max(sent_at) FROM message WHERE chat_id = :chat AND sent_at < :end);

-- name: stretch_sizes
-- Unscoped: only decides where to read.
SELECT (SELECT count(*) FROM message
        WHERE chat_id = :chat AND sent_at >= t.value ->> 0 AND sent_at < t.value ->> 1)
FROM json_each(:stretches) t;

-- name: episodes
-- Those that overlap a stretch, each with its lines as [id, speaker]. One may end a day after it.
SELECT m.id, ifnull(m.began_at, m.said_at) AS began_at, m.said_at, m.text,
       (SELECT json_group_array(json_array(l.id, l.person_id))
        FROM evidence e CROSS JOIN visible_message l ON l.id = e.message_id
        WHERE e.item = 'memory' AND e.item_id = m.id) AS lines
FROM json_each(:stretches) t CROSS JOIN json_each((
    SELECT json_group_array(id) FROM (
        SELECT id FROM visible_recap_memory
        WHERE chat_id = :chat AND said_at >= t.value ->> 0 AND said_at < (t.value ->> 1) + 86400
          AND kind = 'summary' AND ifnull(began_at, said_at) < t.value ->> 1 AND state <> 'ended'
        ORDER BY said_at LIMIT :most))) i
CROSS JOIN visible_memory m ON m.id = i.value;

-- name: lines
-- Run once for each stretch. SQLite would compile it anew each time for a LIMIT that is a bare parameter.
SELECT id, person_id, sent_at, text, reply_to, to_bot, digest = 'done'
FROM visible_recap_message
WHERE chat_id = :chat AND sent_at >= :start AND sent_at < :end AND id IS NOT :question
  AND (:people = '[]' OR +person_id IN (SELECT value FROM json_each(:people)))
ORDER BY sent_at, id LIMIT :most + 0;

-- name: speakers
SELECT name, person_id FROM visible_member WHERE chat_id = :chat AND seen_at >= :start AND name <> '';

-- Counts

-- name: lines_by_member
-- Unscoped: a visible member's lines are counted from an index, less those that are hidden.
-- Scans: what is withheld.
WITH hidden AS MATERIALIZED (
    SELECT person_id, count(*) AS lines FROM hidden_message
    WHERE chat_id = :chat AND sent_at >= :start AND sent_at < :end GROUP BY person_id)
SELECT b.person_id,
       (SELECT count(*) FROM message INDEXED BY message_by_person
        WHERE person_id = b.person_id AND sent_at >= :start AND sent_at < :end AND chat_id = :chat)
       - ifnull(hidden.lines, 0)
FROM visible_member b CROSS JOIN person p ON p.id = b.person_id
LEFT JOIN hidden ON hidden.person_id = b.person_id
WHERE b.chat_id = :chat AND NOT p.opted_out;

-- name: lines_by_time
-- By the quarter of an hour, which no time zone divides.
-- Unscoped: as lines_by_member.
-- Scans: what is withheld.
SELECT m.sent_at / 900 * 900, count(*)
FROM visible_member b CROSS JOIN person p ON p.id = b.person_id
CROSS JOIN message m INDEXED BY message_by_person ON m.person_id = b.person_id
WHERE b.chat_id = :chat AND NOT p.opted_out AND m.sent_at >= :start AND m.sent_at < :end AND m.chat_id = :chat
  AND m.id NOT IN (SELECT id FROM hidden_message)
GROUP BY 1;

-- name: word_by_member
-- The lines that the index finds by :match, if they hold :word, or if that is NULL.
-- They are read with secrets masked, or a count would confirm a guess at a password.
-- Unscoped: only visible members' lines are counted, less those that are hidden.
-- Scans: what is withheld.
SELECT found.person_id, found.lines FROM (
    SELECT e.person_id, count(*) AS lines FROM entry_terms t CROSS JOIN entry e ON e.key = t.rowid
    WHERE entry_terms MATCH :match AND t.rowid BETWEEN :chat << 33 AND (:chat << 33) + 0xFFFFFFFF
      AND e.said_at >= :start AND e.said_at < :end AND e.item_id IS NOT :question
      AND e.item_id NOT IN (SELECT id FROM hidden_message)
      AND (:word IS NULL OR (SELECT instr(lower(text), :word) OR instr(text, :simplified)
                             FROM visible_message WHERE id = e.item_id))
    GROUP BY e.person_id) found
CROSS JOIN visible_member b ON b.chat_id = :chat AND b.person_id = found.person_id
CROSS JOIN person p ON p.id = b.person_id WHERE NOT p.opted_out;

-- name: most_answered
-- The line that most other members quoted, if two or more did.
SELECT m.id, m.person_id, m.sent_at, m.text, q.answers FROM (
    SELECT reply_to, count(DISTINCT person_id) AS answers FROM (
        SELECT reply_to, person_id FROM visible_recap_message
        WHERE chat_id = :chat AND sent_at >= :start AND sent_at < :end AND +reply_to IS NOT NULL) r
    WHERE person_id <> (SELECT person_id FROM visible_recap_message WHERE id = r.reply_to)
    GROUP BY reply_to HAVING answers > 1) q
CROSS JOIN visible_recap_message m ON m.id = q.reply_to
ORDER BY q.answers DESC, m.id LIMIT 1;

-- name: new_jargon
-- A term is new if the first line that it cites is.
SELECT j.term, j.meaning FROM visible_jargon j
WHERE j.chat_id = :chat AND j.said_at >= :start AND j.meaning <> ''
  AND (j.review = 'approved' OR NOT :approved_only AND j.review <> 'rejected')
  AND (SELECT min(l.sent_at) FROM evidence e CROSS JOIN visible_recap_message l ON l.id = e.message_id
       WHERE e.item = 'jargon' AND e.item_id = j.id) BETWEEN :start AND :end - 1
ORDER BY j.count DESC, j.id LIMIT :most;

-- Links and plans

-- name: shared
-- The latest by their time, which is not the index's order once older history has been imported.
-- Unscoped: the index only points to visible lines.
SELECT m.id, m.person_id, m.sent_at, m.text FROM (
    SELECT e.item_id, e.said_at FROM entry_terms t CROSS JOIN entry e ON e.key = t.rowid
    WHERE entry_terms MATCH :match AND t.rowid BETWEEN :chat << 33 AND (:chat << 33) + 0xFFFFFFFF
      AND e.said_at >= :start AND e.said_at < :end
      AND (:people = '[]' OR e.person_id IN (SELECT value FROM json_each(:people)))
    ORDER BY e.said_at DESC, e.item_id DESC LIMIT :most * 20) found
CROSS JOIN visible_recap_message m ON m.id = found.item_id
WHERE (SELECT text LIKE '%://%' OR text LIKE '%www.%' OR text LIKE '%[%: %]%' FROM message WHERE id = found.item_id)
ORDER BY found.said_at DESC, found.item_id DESC LIMIT :most;

-- name: plans
-- Those not yet over that begin before the span ends. A private chat's are in any chat that it sees.
SELECT m.event_at AS at, m.text, m.subject_id, m.speaker_id, m.said_at, m.id AS memory_id
FROM sight s CROSS JOIN visible_recap_memory m ON m.chat_id = s.chat_id
WHERE s.area = 'memory' AND (s.chat_id = :chat OR s.person_id IS NOT NULL)
  AND m.kind = 'plan' AND m.state IN ('current', 'expired')
  AND (:people = '[]' OR ifnull(m.subject_id, m.speaker_id) IN (SELECT value FROM json_each(:people)))
  AND CASE WHEN m.event_at IS NULL THEN :undated AND m.state = 'current'
           WHEN m.event_at >= :end THEN 0
           WHEN m.state = 'expired' THEN m.event_at >= :start AND :end <= (SELECT now FROM viewer)
           -- One that began earlier may run on for days. With no end, it is over with its day.
           ELSE m.event_at >= :start OR m.expires_at > :lasts_past AND m.event_at >= m.said_at - 86400 END
ORDER BY m.id;

-- name: dated_lines
-- The latest that hold a word for a day, and that nothing has been learned from.
-- Unscoped: the index only points to visible lines.
SELECT m.id, m.person_id, m.sent_at, m.text
FROM (SELECT rowid AS key FROM entry_terms
      WHERE entry_terms MATCH :match AND rowid BETWEEN :chat << 33 AND (:chat << 33) + 0xFFFFFFFF
      ORDER BY rowid DESC LIMIT :most * 10) t
CROSS JOIN entry e ON e.key = t.key CROSS JOIN visible_recap_message m ON m.id = e.item_id
WHERE e.said_at >= :since AND m.digest <> 'done'
  AND (:people = '[]' OR e.person_id IN (SELECT value FROM json_each(:people)))
  AND NOT EXISTS (SELECT 1 FROM evidence c CROSS JOIN memory p ON p.id = c.item_id
                  WHERE c.message_id = m.id AND +c.item = 'memory' AND p.kind = 'plan')
ORDER BY t.key DESC LIMIT :most;

-- name: birthdays
-- Members' birthdays, the surest last: others' claims, their own word, their profile.
-- Unscoped: the index only points to visible memories.
SELECT * FROM (
    SELECT 0 AS from_profile, m.text, m.subject_id, m.speaker_id, m.said_at, m.id AS memory_id
    FROM entry_terms t CROSS JOIN entry e ON e.key = t.rowid
    CROSS JOIN visible_recap_memory m ON m.id = e.item_id
    WHERE entry_terms MATCH '"生日" OR "birthdai"'
      AND t.rowid BETWEEN (:chat << 33) + 0x100000000 AND (:chat << 33) + 0x1FFFFFFFF
      AND m.kind = 'fact' AND m.state = 'current' AND (m.text LIKE '%生日%' OR m.text LIKE '%birthday%')
    UNION ALL
    SELECT 1, f.value, f.person_id, (SELECT speaker_id FROM visible_memory WHERE id = f.memory_id),
           f.said_at, f.memory_id
    FROM visible_member b CROSS JOIN current_profile f ON f.person_id = b.person_id
    WHERE b.chat_id = :chat AND f.field = 'birthday') found
WHERE EXISTS (SELECT 1 FROM person WHERE id = found.subject_id AND NOT opted_out)
  AND (:people = '[]' OR subject_id IN (SELECT value FROM json_each(:people)))
ORDER BY from_profile, ifnull(speaker_id = subject_id, 1), said_at;

-- The posted report

-- name: report_hour
SELECT hour, sent_on FROM daily_report WHERE chat_id = :chat;

-- name: set_report_hour
INSERT INTO daily_report (chat_id, hour) VALUES (:chat, :hour)
ON CONFLICT (chat_id) DO UPDATE SET hour = :hour;

-- name: stop_report
DELETE FROM daily_report WHERE chat_id = :chat;

-- name: take_report_day
UPDATE daily_report SET sent_on = :day WHERE chat_id = :chat AND sent_on < :day RETURNING 1;

-- name: reporting_chats
-- Scans: a row for each group at most.
SELECT chat_id FROM daily_report;
