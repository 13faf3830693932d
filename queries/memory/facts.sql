-- name: same
SELECT id FROM (
    SELECT * FROM visible_memory WHERE subject_id = :subject_id AND +chat_id = :chat_id
    UNION ALL
    SELECT * FROM visible_memory
    WHERE :subject_id IS NULL AND subject_id IS NULL AND chat_id = :chat_id AND said_at > :said_at - 90 * 86400
)
WHERE text = :text AND speaker_id IS :speaker_id
  AND holds_until > :said_at
  AND (kind NOT IN ('event', 'summary') OR abs(said_at - :said_at) < 86400);

-- name: add
INSERT INTO memory (chat_id, persona, kind, text, keywords, subject_id, speaker_id, confidence, source,
                    said_at, event_at, expires_at, lasting, cues, topics, vital, began_at, from_admin)
VALUES (:chat_id, :persona, :kind, :text, :keywords, :subject_id, :speaker_id, :confidence, :source,
        :said_at, :event_at, :expires_at, :lasting, :cues, :topics, :vital, :began_at, :from_admin)
RETURNING id;

-- name: opted_out
SELECT opted_out FROM person WHERE id = :person;

-- name: get
SELECT * FROM visible_memory WHERE id = :id;

-- name: latest
SELECT m.* FROM sight s CROSS JOIN current_memory m ON s.area = 'memory' AND m.chat_id = s.chat_id
ORDER BY m.said_at DESC, m.id DESC LIMIT :limit;

-- name: archived
-- Withheld: listed for whoever may restore them.
SELECT m.* FROM sight s CROSS JOIN stored_memory m ON s.area = 'memory' AND m.chat_id = s.chat_id
LEFT JOIN withholding r ON r.id = m.withholding_id
WHERE m.state = 'archived' AND (m.replaced_by IS NULL OR r.id IS NOT NULL) AND m.kind <> 'pattern'
  AND (:reads_all OR iif(r.id IS NULL, :is_admin OR :person IN (m.subject_id, m.speaker_id) AND NOT m.by_admin,
                         iif(r.by_admin, :is_admin, r.person_id = :person)))
ORDER BY m.archived_at DESC, m.id DESC LIMIT :limit;

-- name: about
-- What holds at :at of a person or, with NULL, of the chat.
SELECT * FROM visible_memory
WHERE subject_id = :subject AND kind <> 'summary' AND holds_until > :at
UNION ALL
SELECT * FROM visible_memory
WHERE :subject IS NULL AND chat_id = :chat AND subject_id IS NULL AND kind <> 'summary' AND holds_until > :at
ORDER BY said_at DESC LIMIT :limit;

-- name: concerning
-- Unscoped: `mention` only proposes ids.
-- What holds of a person, their wishes first: what is about them, or names them.
SELECT m.* FROM (
    SELECT id FROM current_memory WHERE subject_id = :person
    UNION SELECT item_id FROM mention WHERE person_id = :person AND +item = 'memory'
) i CROSS JOIN current_memory m ON m.id = i.id
WHERE m.kind <> 'summary'
ORDER BY m.kind = 'wish' AND m.subject_id = :person DESC, m.said_at DESC, m.id DESC LIMIT :limit;

-- name: sources
SELECT m.* FROM evidence e CROSS JOIN visible_message m ON m.id = e.message_id
WHERE e.item = :item AND e.item_id = :id AND e.role <> 'ending' ORDER BY m.sent_at LIMIT :limit;

-- name: counts
-- Withheld: counts.
SELECT iif(m.state = 'current', m.kind, m.state), count(*)
FROM sight s CROSS JOIN stored_memory m ON s.area = 'memory' AND m.chat_id = s.chat_id GROUP BY 1;

-- name: confirm
-- Unscoped: writes only. A passing state that is spoken of again lasts at least three days more.
UPDATE memory
SET confidence = confidence + (1 - confidence) / 2, speaker_id = :speaker,
    expires_at = iif(kind = 'state', max(expires_at, :at + 3 * 86400), expires_at)
WHERE id = :id;

-- name: end
-- Unscoped: writes only.
UPDATE memory SET ended_at = :at, replaced_by = :replaced_by WHERE id = :id;

-- name: archive_unused
-- Unscoped: writes only.
UPDATE memory SET archived_at = :now, archived_as = 'unused'
WHERE id IN (SELECT value FROM json_each(:ids)) AND archived_at IS NULL;

-- name: unarchive
-- Unscoped: writes only.
UPDATE memory SET archived_at = NULL, archived_as = NULL, by_admin = 0, replaced_by = iif(ended_at, replaced_by, NULL)
WHERE id = :id;

-- name: reopen
-- Unscoped: writes only.
UPDATE memory SET ended_at = NULL, replaced_by = NULL WHERE id = :id;

-- name: stored
-- Withheld: for changing its state, and for the page.
SELECT * FROM stored_memory WHERE id = :id;
