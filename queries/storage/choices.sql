-- Read from one file and written to another. Nothing here reaches a chat.

-- name: edition
-- Unscoped: numbers.
-- Scans: people, withheld lines and memories, every few minutes.
SELECT (SELECT total(id * (opted_out + 2 * shares_profile + 4 * check_ins)) FROM person),
       (SELECT total(message_id + withholding_id) FROM withheld),
       (SELECT total(id) FROM memory WHERE wrong OR archived_as = 'forgotten'),
       (SELECT seq FROM sqlite_sequence WHERE name = 'withholding');

-- name: requests
-- Scans: requests.
SELECT id, asked_at, by_admin FROM withholding WHERE reason = 'forgotten';

-- name: people
-- Scans: people.
SELECT platform, external_id, opted_out, shares_profile, check_ins FROM person;

-- name: withheld_lines
-- Scans: withheld lines.
SELECT w.message_id AS id, r.reason, r.by_admin AS asked_by_admin, r.asked_at, p.platform, p.external_id AS asker
FROM withheld w CROSS JOIN withholding r ON r.id = w.withholding_id LEFT JOIN person p ON p.id = r.person_id;

-- name: withheld_memories
-- Unscoped: states, and no text.
-- Scans: memories.
SELECT m.id, m.wrong, m.ended_at, m.by_admin, iif(m.archived_as = 'forgotten', m.archived_at, NULL) AS forgotten_at,
       r.reason, r.by_admin AS asked_by_admin, r.asked_at, p.platform, p.external_id AS asker
FROM memory m LEFT JOIN withholding r ON r.id = m.withholding_id LEFT JOIN person p ON p.id = r.person_id
WHERE m.wrong OR m.archived_as = 'forgotten' AND m.archived_at IS NOT NULL;

-- name: retractions
-- Scans: retractions.
SELECT c.platform, c.kind, c.external_id AS chat, r.external_id, r.retracted_at
FROM retraction r CROSS JOIN chat c ON c.id = r.chat_id;

-- name: tombstones
-- Scans: tombstones.
SELECT fingerprint, erased_at FROM tombstone;

-- name: set_person
-- The copy may be from before the person was first seen. A consent that was withdrawn stays so.
INSERT INTO person (platform, external_id) SELECT :platform, :external_id
WHERE :opted_out AND NOT EXISTS (SELECT 1 FROM person WHERE platform = :platform AND external_id = :external_id);
UPDATE person SET opted_out = :opted_out, shares_profile = min(shares_profile, :shares_profile),
                  check_ins = min(check_ins, :check_ins)
WHERE platform = :platform AND external_id = :external_id
  AND (opted_out <> :opted_out OR shares_profile > :shares_profile OR check_ins > :check_ins);

-- name: find_request
SELECT id FROM withholding WHERE asked_at = :asked_at AND reason = :reason AND by_admin = :asked_by_admin;

-- name: add_request
INSERT INTO withholding (reason, by_admin, asked_at, person_id)
VALUES (:reason, :asked_by_admin, :asked_at, (SELECT id FROM person WHERE platform = :platform AND external_id = :asker))
RETURNING id;

-- name: withhold_line
-- Unscoped: writes only.
INSERT OR IGNORE INTO withheld (message_id, withholding_id) VALUES (:id, :withholding);

-- name: withhold_memory
-- Unscoped: writes only.
UPDATE memory SET wrong = 1, ended_at = ifnull(ended_at, :ended_at) WHERE id = :id AND :wrong AND NOT wrong;
UPDATE memory SET archived_at = :forgotten_at, archived_as = 'forgotten', by_admin = :by_admin, withholding_id = :withholding
WHERE id = :id AND :forgotten_at IS NOT NULL
  AND (archived_at IS NULL OR archived_as IS NOT 'forgotten' OR withholding_id IS NOT :withholding);

-- name: add_tombstone
INSERT INTO tombstone (fingerprint, erased_at) VALUES (:fingerprint, :erased_at)
ON CONFLICT DO UPDATE SET erased_at = max(erased_at, :erased_at);

-- name: add_retraction
-- Returns the chats to which it is news.
INSERT INTO retraction (chat_id, external_id, retracted_at)
SELECT id, :external_id, :retracted_at FROM chat WHERE platform = :platform AND kind = :kind AND external_id = :chat
ON CONFLICT DO UPDATE SET retracted_at = :retracted_at WHERE retracted_at < :retracted_at
RETURNING chat_id;

-- name: retracted
-- Unscoped: an id. Platforms reuse theirs, so it is the last before the retraction.
SELECT max(id) FROM message INDEXED BY message_by_external_id
WHERE chat_id = :chat_id AND external_id = :external_id AND sent_at <= :retracted_at + 60;
