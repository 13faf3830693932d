-- name: find_chat
-- A private chat from before accounts were told apart belongs to the first one that is seen.
SELECT id, account FROM chat WHERE platform = :platform AND kind = :kind AND external_id = :external_id
  AND (:account = '' OR account IN ('', :account))
ORDER BY account <> :account, id LIMIT 1;

-- name: add_chat
INSERT INTO chat (platform, kind, external_id, account) VALUES (:platform, :kind, :external_id, :account)
RETURNING id;

-- name: chat
SELECT * FROM visible_chat WHERE id = :chat;

-- name: sessions
-- Scans: chats, once at the start.
SELECT id, platform, kind, external_id, account, session FROM chat WHERE session <> '' AND kind <> 'unplaced';

-- name: drop_session
UPDATE chat SET session = '' WHERE id = :chat;

-- name: mute
UPDATE chat SET muted_until = :until WHERE id = :chat;

-- name: unmute
UPDATE chat SET muted_until = 0 WHERE id = :chat AND muted_until >= :since;

-- name: find_by_handle
-- Unscoped: an id. Scans: people, on platforms whose @ goes by user name.
-- Someone who has not spoken since handles were kept still has theirs for a name.
SELECT p.external_id FROM person p LEFT JOIN member m ON m.person_id = p.id AND m.chat_id = :chat
WHERE p.platform = :platform AND iif(p.handle = '', m.name, p.handle) = :handle COLLATE NOCASE
  AND (p.handle <> '' OR NOT EXISTS (SELECT 1 FROM past_name WHERE chat_id = :chat AND person_id = p.id))
ORDER BY p.handle = '' LIMIT 1;

-- name: describe_chat
UPDATE chat SET name = iif(:name = '', name, :name), session = iif(:session = '', session, :session)
WHERE id = :chat AND (:name NOT IN ('', name) OR :session NOT IN ('', session));

-- name: find_person
SELECT id, opted_out FROM person WHERE platform = :platform AND external_id = :external_id;

-- name: add_person
INSERT INTO person (platform, external_id) VALUES (:platform, :external_id) RETURNING id;

-- name: see_member
-- Unscoped: writes only. An older message, delivered or imported late, renames nobody.
INSERT INTO past_name (chat_id, person_id, name, used_at, named_at)
SELECT chat_id, person_id, iif(seen_at <= :at, name, :name), min(seen_at, :at), iif(seen_at <= :at, named_at, :at)
FROM member WHERE chat_id = :chat AND person_id = :person AND name <> '' AND :name NOT IN ('', name)
ON CONFLICT DO UPDATE SET used_at = max(used_at, excluded.used_at), named_at = min(named_at, excluded.named_at);

INSERT INTO member (chat_id, person_id, name, seen_at, named_at) VALUES (:chat, :person, :name, :at, :at)
ON CONFLICT DO UPDATE SET
    name = iif(:name <> '' AND (seen_at <= :at OR name = ''), :name, name),
    named_at = CASE WHEN :name = name THEN min(named_at, :at)
                    WHEN :name <> '' AND (seen_at <= :at OR name = '') THEN :at ELSE named_at END,
    seen_at = max(seen_at, :at);

-- name: cite
INSERT OR IGNORE INTO evidence (item, item_id, message_id, role)
SELECT :item, :id, value, :role FROM json_each(:messages);

-- name: set_account
UPDATE chat SET account = :account WHERE id = :chat;

-- name: set_handle
-- Scans: people, when a user name changes. Whoever had it before has given it up.
UPDATE person SET handle = '' WHERE handle = :handle AND platform = (SELECT platform FROM person WHERE id = :person);
UPDATE person SET handle = :handle WHERE id = :person;

-- name: handle
SELECT handle FROM person WHERE id = :person;

-- name: leave_tombstone
INSERT INTO tombstone (fingerprint, erased_at) VALUES (:fingerprint, :at)
ON CONFLICT DO UPDATE SET erased_at = max(erased_at, :at);

-- name: erased_at
SELECT max(erased_at) FROM tombstone WHERE fingerprint IN (SELECT value FROM json_each(:fingerprints));
