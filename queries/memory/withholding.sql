-- Forgetting and correcting: finding what states a matter, withholding it, and bringing it back.
-- Whatever text these read is compared with other text. None of it is shown to anybody.

-- Finding

-- name: indexed
-- Unscoped: ids. The newest rows of :item on :shelves that match, and those that the index lacks.
-- Scans: the withheld lines, which a second request must hold too, in case the first is undone.
SELECT e.item_id FROM json_each(:shelves) c CROSS JOIN json_each((SELECT json_group_array(rowid) FROM (
    SELECT rowid FROM entry_terms
    WHERE entry_terms MATCH :match AND rowid BETWEEN c.value AND c.value + 0xFFFFFFFF
    ORDER BY rowid DESC LIMIT :limit))) k CROSS JOIN entry e ON e.key = k.value
UNION
SELECT item_id FROM (SELECT * FROM dirty ORDER BY id DESC LIMIT :limit) WHERE item = :item
UNION
SELECT w.message_id FROM withheld w CROSS JOIN withholding r ON r.id = w.withholding_id
WHERE :item = 'message' AND r.reason = 'forgotten';

-- name: said_elsewhere
-- Unscoped: a yes or no. Whether a member's line that stays has it, or the bot said it before :since.
SELECT EXISTS (
    SELECT 1 FROM (SELECT rowid FROM entry_terms WHERE entry_terms MATCH :match
                   AND rowid BETWEEN :chat << 33 AND (:chat << 33) + 0xFFFFFFFF ORDER BY rowid LIMIT 200) t
    CROSS JOIN entry e ON e.key = t.rowid
    WHERE e.item_id NOT IN (SELECT value FROM json_each(:taken)) AND (e.person_id IS NOT NULL OR e.said_at < :since));

-- name: chats_in_sight
SELECT chat_id FROM sight WHERE area = 'memory';

-- name: audience
-- Where the viewer's chat may have been quoted: in its pools, and in the private chats of :people.
SELECT :chat UNION SELECT chat_id FROM sight WHERE area = 'memory' AND person_id IS NULL
UNION
SELECT private.id FROM json_each(:people) i CROSS JOIN person p ON p.id = i.value
CROSS JOIN chat private ON (private.platform, private.kind, private.external_id) = (p.platform, 'private', p.external_id)
WHERE (SELECT kind FROM chat WHERE id = :chat) = 'group';

-- name: visible_lines
SELECT m.* FROM json_each(:ids) i CROSS JOIN visible_message m ON m.id = i.value;

-- name: visible_memories
SELECT m.* FROM json_each(:ids) i CROSS JOIN visible_memory m ON m.id = i.value;

-- name: lines_by
-- Newest first, from before :at and :id. This and the next read thousands of rows, so only the columns that are judged.
SELECT id, chat_id, person_id, sent_at, text FROM visible_message
WHERE person_id = :person AND (sent_at, id) < (:at, :id) AND id IS NOT :request
ORDER BY sent_at DESC, id DESC LIMIT :limit;

-- name: memories_about
SELECT id, chat_id, subject_id, speaker_id, text, keywords, cues, topics FROM visible_memory
WHERE subject_id = :person AND kind NOT IN ('summary', 'pattern', 'own') ORDER BY said_at DESC LIMIT :limit;

-- name: vector_keys
-- Unscoped: the keys of rows that were read in sight.
SELECT e.key, 0, e.item_id FROM json_each(:lines) i CROSS JOIN entry e ON e.item = 'message' AND e.item_id = i.value
UNION ALL
SELECT e.key, 1, e.item_id FROM json_each(:memories) i CROSS JOIN entry e ON e.item = 'memory' AND e.item_id = i.value;

-- name: latest_lines
-- Withheld: asking twice must not take the line before. Newest first.
SELECT * FROM stored_message
WHERE person_id = :person AND +chat_id = :chat AND (:before IS NULL OR +id < :before)
ORDER BY sent_at DESC, id DESC LIMIT :limit;

-- name: lines
-- Unscoped: compared only. Each comes with the line that it answers.
SELECT m.id, m.chat_id, m.person_id, m.sent_at, m.reply_to, CAST(m.text AS TEXT) AS text,
       asked.person_id AS asker_id, ifnull(CAST(asked.text AS TEXT), '') AS question, c.kind = 'private' AS is_private
FROM json_each(:ids) i CROSS JOIN message m ON m.id = i.value CROSS JOIN chat c ON c.id = m.chat_id
LEFT JOIN message asked ON asked.id = m.reply_to;

-- name: answers
-- Unscoped: ids.
SELECT m.id FROM json_each(:lines) i CROSS JOIN message m ON m.reply_to = i.value WHERE +m.person_id IS NULL;

-- name: sources
SELECT message_id FROM evidence WHERE item = 'memory' AND item_id = :memory AND role <> 'ending';

-- name: profile_sources
SELECT message_id FROM evidence WHERE item = 'profile' AND item_id = :id;

-- name: citing
-- Unscoped: compared only. What was learned from a line, less what is wrong, forgotten or merged.
SELECT m.*, e.role FROM evidence e INDEXED BY evidence_by_message CROSS JOIN memory m ON m.id = e.item_id
WHERE e.message_id = :line AND e.item = 'memory' AND e.role <> 'ending'
  AND NOT m.wrong AND ifnull(m.archived_as, 'unused') = 'unused';

-- name: memories
-- Unscoped: compared only.
SELECT m.* FROM json_each(:ids) i CROSS JOIN memory m ON m.id = i.value
WHERE m.chat_id = :chat AND NOT m.wrong AND m.archived_at IS NULL;

-- name: loose_values
-- A person's profile values that follow no memory, and that no memory but those :taken would bear out.
SELECT p.* FROM current_profile p
WHERE p.person_id = :person AND +p.chat_id = :chat AND p.memory_id IS NULL AND NOT EXISTS (
    SELECT 1 FROM current_memory m WHERE m.subject_id = :person AND instr(m.text, p.value)
      AND m.id NOT IN (SELECT value FROM json_each(:taken)));

-- Withholding

-- name: tie_value
-- Unscoped: writes only.
UPDATE profile SET memory_id = :memory WHERE id = :id;

-- name: add
INSERT INTO withholding (reason, person_id, by_admin, asked_at) VALUES (:reason, :person, :by_admin, :now)
RETURNING id;

-- name: withhold
INSERT OR IGNORE INTO withheld (message_id, withholding_id) SELECT value, :request FROM json_each(:lines);

-- name: archive
-- Unscoped: writes only. Patterns go first, or a trigger would archive them under no request.
UPDATE memory SET archived_at = :now, archived_as = 'forgotten', by_admin = :by_admin, withholding_id = :request
WHERE archived_at IS NULL AND id IN (
    SELECT p.pattern_id FROM json_each(:memories) i CROSS JOIN premise p ON p.memory_id = i.value);
UPDATE memory SET archived_at = :now, archived_as = 'forgotten', by_admin = :by_admin, withholding_id = :request
WHERE id IN (SELECT value FROM json_each(:memories));

-- name: mark_wrong
-- Unscoped: writes only. Repeats that were merged into it, and patterns drawn from it, are as wrong.
UPDATE memory SET wrong = 1, ended_at = ifnull(ended_at, :now), withholding_id = :request
WHERE id IN (
    SELECT :id UNION SELECT id FROM memory WHERE replaced_by = :id AND archived_as = 'repeat'
    UNION SELECT pattern_id FROM premise WHERE memory_id = :id);

-- name: succeed
-- Unscoped: writes only. What the wrong one had made history now leads to its correction.
UPDATE memory SET replaced_by = :new WHERE replaced_by = :old AND NOT wrong;
UPDATE memory SET replaced_by = :new WHERE id = :old;

-- name: inherit_sources
INSERT OR IGNORE INTO evidence (item, item_id, message_id, role)
SELECT item, :new, message_id, role FROM evidence WHERE item = 'memory' AND item_id = :old;
INSERT OR IGNORE INTO premise (memory_id, pattern_id) SELECT memory_id, :new FROM premise WHERE pattern_id = :old;

-- name: links
SELECT e.relation, e.source_id, e.target_id FROM visible_edge e WHERE e.memory_id = :memory;

-- name: node
SELECT name, label, person_id FROM visible_node WHERE id = :id;

-- name: values
SELECT * FROM visible_profile WHERE memory_id = :memory AND ended_at IS NULL;

-- name: withhold_answer
-- Unscoped: writes only. An answer goes wherever its question has gone.
INSERT OR IGNORE INTO withheld (message_id, withholding_id)
SELECT m.id, w.withholding_id FROM message m CROSS JOIN withheld w ON w.message_id = m.reply_to WHERE m.id = :answer;

-- name: corrected_by_question
-- Unscoped: compared only. What the line that :answer answers has just corrected.
SELECT old.text AS old, new.text AS new, old.withholding_id
FROM message m CROSS JOIN evidence e INDEXED BY evidence_by_message ON e.message_id = m.reply_to AND e.item = 'memory'
CROSS JOIN memory new ON new.id = e.item_id CROSS JOIN memory old ON old.replaced_by = new.id
WHERE m.id = :answer AND old.wrong AND old.withholding_id IS NOT NULL;

-- Restoring

-- name: requests
-- Withheld: counts. The requests to forget that touch anything in sight, newest first.
-- Scans: requests, when they are listed.
SELECT * FROM (
    SELECT r.*, (SELECT count(*) FROM withheld w CROSS JOIN stored_message m ON m.id = w.message_id
                 WHERE w.withholding_id = r.id) AS lines,
           (SELECT count(*) FROM stored_memory WHERE withholding_id = r.id) AS memories
    FROM withholding r
    WHERE r.reason = 'forgotten' AND r.id BETWEEN ifnull(:id, 0) AND ifnull(:id, 1 << 62)
      AND (:person IS NULL OR r.person_id = :person AND NOT r.by_admin))
WHERE lines OR memories ORDER BY id DESC LIMIT :limit;

-- name: request
SELECT * FROM withholding WHERE id = :id;

-- name: chats
-- Unscoped: ids.
SELECT m.chat_id FROM withheld w CROSS JOIN message m ON m.id = w.message_id WHERE w.withholding_id = :request
UNION SELECT chat_id FROM memory WHERE withholding_id = :request;

-- name: restore_memories
-- Unscoped: writes only.
UPDATE memory SET archived_at = NULL, archived_as = NULL, by_admin = 0, withholding_id = NULL
WHERE withholding_id = :request AND kind <> 'pattern' RETURNING id;

-- name: restore_patterns
-- Unscoped: writes only. One that has lost another premise meanwhile passes to that premise's request.
UPDATE memory AS m SET archived_at = NULL, archived_as = NULL, by_admin = 0, withholding_id = NULL
WHERE withholding_id = :request AND NOT EXISTS (
    SELECT 1 FROM premise p CROSS JOIN memory o ON o.id = p.memory_id
    WHERE p.pattern_id = m.id AND ifnull(o.archived_at, o.ended_at) IS NOT NULL);
UPDATE memory AS m SET withholding_id = (
    SELECT o.withholding_id FROM premise p CROSS JOIN memory o ON o.id = p.memory_id
    WHERE p.pattern_id = m.id AND o.archived_as = 'forgotten')
WHERE withholding_id = :request;

-- name: restore_lines
DELETE FROM withheld WHERE withholding_id = :request RETURNING message_id;

-- name: drop
DELETE FROM withholding WHERE id = :request;
