-- name: stored
-- Scans: a row for each kind of trouble.
SELECT * FROM alert;

-- name: detail
SELECT detail FROM alert WHERE name = :name;

-- name: add
REPLACE INTO alert (name, began_at, detail) VALUES (:name, :now, :detail);

-- name: settle
DELETE FROM alert WHERE name IN (SELECT value FROM json_each(:over));
INSERT INTO alert (name, began_at) SELECT key, value FROM json_each(:states) WHERE true
ON CONFLICT DO UPDATE SET began_at = excluded.began_at WHERE excluded.began_at < began_at;

-- name: mark_told
UPDATE alert SET told_at = :now WHERE name IN (SELECT value FROM json_each(:names));

-- name: failing_jobs
SELECT DISTINCT name FROM job WHERE failures > 0;

-- name: waits_for_tokens
-- A job that has not failed is put off only by the cap. Vectors and imported history stop at a share of it.
SELECT EXISTS (SELECT 1 FROM job WHERE retry_at > :now AND failures = 0 AND name NOT IN ('embedding', 'history'));
