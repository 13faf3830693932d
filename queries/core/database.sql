-- name: configure
-- Connection settings only: nothing here writes to the file.
PRAGMA secure_delete = ON;  -- erased text must leave the file's bytes
PRAGMA temp_store = MEMORY; -- and never reach a temporary file
PRAGMA cache_size = -2000;
PRAGMA page_size = 8192;    -- packs vectors tighter; applies to a new file

-- name: configure_copy
-- An unfinished copy is thrown away, and a finished one is synced off the database thread.
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;

-- name: identify
SELECT application_id, user_version, page_count * page_size AS size,
       (SELECT count(*) FROM sqlite_schema) AS objects
FROM pragma_application_id, pragma_user_version, pragma_page_count, pragma_page_size;

-- name: check
PRAGMA quick_check(1);

-- name: use_rollback_journal
-- AstrBot's backup drops the file's locks, after which a write-ahead log can lose commits.
PRAGMA journal_mode = DELETE;

-- name: begin
BEGIN IMMEDIATE;

-- name: commit
COMMIT;

-- name: rollback
ROLLBACK;

-- name: fittings
-- Indexes, views and triggers, in the order in which they were made.
SELECT type, name, sql FROM sqlite_schema WHERE type <> 'table' AND sql IS NOT NULL ORDER BY rowid;
