-- amber-waiting.db: what still waited to be written to amber.db when Amber stopped.

-- name: create
CREATE TABLE IF NOT EXISTS waiting_write (id INTEGER PRIMARY KEY, name TEXT NOT NULL, json TEXT NOT NULL);

-- name: add
INSERT INTO waiting_write (name, json) VALUES (:name, :json);

-- name: count
SELECT count(*) FROM waiting_write;

-- name: attach
ATTACH :path AS waiting;

-- name: take
DELETE FROM waiting.waiting_write WHERE id IN (SELECT id FROM waiting.waiting_write ORDER BY id LIMIT :limit)
RETURNING id, name, json;

-- name: detach
DETACH waiting;
