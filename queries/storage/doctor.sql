-- name: integrity
-- Unscoped: a verdict, for admins.
-- Scans: a scratch copy.
PRAGMA integrity_check(3);

-- name: objects
SELECT name, sql FROM sqlite_schema WHERE sql IS NOT NULL;

-- name: orphans
-- Unscoped: counts, for admins.
SELECT "table" || ' → ' || parent || ': ' || count(*) FROM pragma_foreign_key_check
GROUP BY "table", parent;

-- name: index_gaps
-- Scans: a scratch copy.
-- Unscoped: a number, for admins. Rows that the index lacks, or has and should not.
SELECT (SELECT count(*) FROM message m
        WHERE NOT EXISTS (SELECT 1 FROM entry e CROSS JOIN entry_terms t ON t.rowid = e.key
                          WHERE e.item = 'message' AND e.item_id = m.id)
          AND ('message', m.id) NOT IN (SELECT item, item_id FROM dirty))
     + (SELECT count(*) FROM memory m
        WHERE NOT EXISTS (SELECT 1 FROM entry e CROSS JOIN entry_terms t ON t.rowid = e.key
                          WHERE e.item = 'memory' AND e.item_id = m.id)
          AND ('memory', m.id) NOT IN (SELECT item, item_id FROM dirty))
     + (SELECT count(*) FROM entry e
        WHERE NOT EXISTS (SELECT 1 FROM message WHERE e.item = 'message' AND id = e.item_id)
          AND NOT EXISTS (SELECT 1 FROM memory WHERE e.item = 'memory' AND id = e.item_id)
          AND (e.item, e.item_id) NOT IN (SELECT item, item_id FROM dirty));

-- name: chat_platforms
SELECT DISTINCT platform FROM chat WHERE kind <> 'unplaced';

-- name: twins
-- A chat or person that is known under both names of a platform.
SELECT 'chat' AS item, a.id AS kept, b.id AS merged
FROM chat a JOIN chat b USING (kind, external_id) WHERE a.platform = :old AND b.platform = :new
UNION ALL
SELECT 'person', a.id, b.id
FROM person a JOIN person b USING (external_id) WHERE a.platform = :old AND b.platform = :new;

-- name: move_chat_messages
-- Unscoped: writes only.
UPDATE message SET chat_id = :kept
WHERE id IN (SELECT id FROM message WHERE chat_id = :merged ORDER BY sent_at LIMIT :limit) RETURNING 1;

-- name: move_person_messages
-- Unscoped: writes only.
UPDATE message SET person_id = :kept
WHERE id IN (SELECT id FROM message WHERE person_id = :merged LIMIT :limit) RETURNING 1;

-- name: absorb_chat
-- Unscoped: writes only.
-- Scans: decisions, through a trigger, during a re-link.
UPDATE chat SET session = other.session FROM chat AS other
WHERE chat.id = :kept AND other.id = :merged AND other.session <> '';
DELETE FROM chat WHERE id = :merged;
UPDATE chat SET platform = :new WHERE id = :kept;

-- name: absorb_person
-- Unscoped: writes only.
-- Scans: decisions, through a trigger, during a re-link.
UPDATE person SET opted_out = max(opted_out, (SELECT opted_out FROM person WHERE id = :merged))
WHERE id = :kept;
DELETE FROM person WHERE id = :merged;
UPDATE person SET platform = :new WHERE id = :kept;

-- name: rename_platform
UPDATE chat SET platform = :new,
    session = iif(instr(session, :old || ':') = 1, :new || substr(session, length(:old) + 1), session)
WHERE platform = :old;
UPDATE person SET platform = :new WHERE platform = :old;
UPDATE erasure SET platform = :new WHERE platform = :old;
