-- Profiles

-- name: profile
-- The values that hold for a person or, with NULL, for the group :chat. Newest first.
SELECT * FROM current_profile WHERE person_id = :person
UNION ALL
SELECT * FROM current_profile WHERE :person IS NULL AND chat_id = :chat AND person_id IS NULL
ORDER BY said_at DESC, id DESC;

-- name: add
INSERT INTO profile (chat_id, persona, person_id, field, value, confidence, source, said_at, memory_id)
VALUES (:chat_id, :persona, :person_id, :field, :value, :confidence, :source, :said_at, :memory_id)
RETURNING id;

-- name: affirm
-- Unscoped: writes only. The value's memory cites the same lines, and holds it, or its start, or is the only fact to.
WITH stating AS (
    SELECT DISTINCT m.id, m.kind, (instr(lower(m.text), lower(:value)) > 0)
                                  + (instr(lower(m.text), lower(substr(:value, 1, 4))) > 0) AS holds
    FROM json_each(:messages) i
    CROSS JOIN evidence e INDEXED BY evidence_by_message ON e.message_id = i.value AND e.item = 'memory'
    CROSS JOIN visible_memory m ON m.id = e.item_id
    WHERE m.subject_id = :person_id AND m.kind <> 'summary' AND e.role <> 'ending'
)
UPDATE profile
SET confidence = max(confidence, :confidence), said_at = :said_at,
    memory_id = coalesce(:memory_id, (
        SELECT id FROM stating WHERE holds OR kind = 'fact' AND (SELECT count(*) FROM stating) = 1
        ORDER BY holds DESC, id DESC), memory_id)
WHERE id = :id AND said_at <= :said_at;

-- name: end
-- Unscoped: writes only.
UPDATE profile SET ended_at = :at WHERE id = :id;

-- name: end_memory
-- Unscoped: writes only. A memory that states something else as well is left alone.
UPDATE memory SET ended_at = :at, replaced_by = :replaced_by
WHERE id = :id AND ended_at IS NULL AND kind <> 'event' AND NOT from_admin
  AND NOT EXISTS (SELECT 1 FROM profile WHERE memory_id = :id AND ended_at IS NULL);

-- name: drop
-- Unscoped: writes only.
DELETE FROM profile WHERE id = :id;

-- name: past_names
SELECT name FROM visible_past_name
WHERE chat_id IN (SELECT chat_id FROM visible_member WHERE person_id = :person) AND person_id = :person
  AND name NOT IN (SELECT name FROM visible_member WHERE person_id = :person)
GROUP BY name ORDER BY max(used_at) DESC LIMIT 3;

-- name: share
UPDATE person SET shares_profile = :shared WHERE id = :person;

-- name: shareable
-- Unscoped: only what `is_here` is shown. The rest is counted, since it was said somewhere else.
SELECT p.field, p.value, EXISTS (SELECT 1 FROM current_profile WHERE id = p.id) AS is_here
FROM shareable_profile p WHERE p.person_id = :person AND p.ended_at IS NULL ORDER BY p.said_at DESC, p.id DESC;

-- name: aliases
SELECT a.id, a.chat_id, a.name FROM sight s CROSS JOIN visible_alias a ON s.area = 'memory' AND a.chat_id = s.chat_id
WHERE a.person_id = :person ORDER BY a.id;

-- name: remove_alias
DELETE FROM alias WHERE id = :id;

-- name: shares
SELECT shares_profile FROM person WHERE id = :person;

-- Members

-- name: is_member
SELECT EXISTS (SELECT 1 FROM visible_member WHERE chat_id = :chat AND person_id = :person);

-- name: in_sight
SELECT i.value FROM json_each(:people) i
WHERE i.value IS NOT :but AND EXISTS (SELECT 1 FROM visible_member WHERE person_id = i.value);

-- name: acquaintances
-- Those in sight whom the bot has answered, or has an impression of.
SELECT p.id, p.external_id, sum(m.exchanges) AS exchanges
FROM sight s CROSS JOIN visible_member m ON s.area = 'memory' AND m.chat_id = s.chat_id
CROSS JOIN person p ON p.id = m.person_id
GROUP BY p.id
HAVING sum(m.exchanges) OR EXISTS (SELECT 1 FROM visible_standing WHERE person_id = p.id)
ORDER BY exchanges DESC, p.id;
