-- name: schedule
INSERT INTO job (name, key, due_at) VALUES (:name, :key, :at)
ON CONFLICT DO UPDATE SET serial = serial + 1, due_at = iif(:postpone, :at, min(due_at, :at));

-- name: ensure
INSERT INTO job (name, key, due_at) VALUES (:name, :key, :at) ON CONFLICT DO NOTHING;

-- name: move
UPDATE job SET due_at = :at WHERE name = :name AND key = :key AND due_at > :now;

-- name: due
-- No retry is put off for over two days, unless the clock was ahead at the time.
SELECT name, key FROM job
WHERE (due_at <= :now OR due_at > :now + (:longest_waits ->> name))
  AND (retry_at <= :now OR retry_at > :now + 2 * 86400)
ORDER BY due_at;

-- name: next_at
SELECT min(max(due_at, retry_at)) FROM job WHERE max(due_at, retry_at) > :now;

-- name: serial
SELECT serial FROM job WHERE name = :name AND key = :key;

-- name: finish
DELETE FROM job WHERE name = :name AND key = :key AND serial = :serial AND :next IS NULL;
UPDATE job
SET failures = 0, retry_at = 0, due_at = iif(serial = :serial, :next, min(due_at, ifnull(:next, due_at)))
WHERE name = :name AND key = :key;

-- name: fail
-- Waits 30 seconds, then twice as long each time, up to half an hour.
UPDATE job SET failures = failures + 1, retry_at = :now + min(30 << min(failures, 10), 1800)
WHERE name = :name AND key = :key;

-- name: defer
UPDATE job SET retry_at = :until WHERE name = :name AND key = :key;

-- name: clear_waits
UPDATE job SET retry_at = 0 WHERE retry_at > 0;

-- name: note_fault
REPLACE INTO fault (name, failed_at, error) VALUES (:name, :now, :error);

-- name: faults
-- Unscoped: an error's text is shown only to admins, in private and on the page.
SELECT name, failed_at, error FROM fault ORDER BY failed_at DESC;
