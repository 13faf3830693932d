-- The scratch database of one import.

-- name: create
PRAGMA journal_mode = OFF;
CREATE TABLE record (kind INTEGER, chat INTEGER, at INTEGER, record BLOB);

-- name: add
INSERT INTO record VALUES (?, ?, ?, ?);

-- name: in_order
SELECT kind, chat, at, record FROM record ORDER BY kind, chat, at, rowid;
