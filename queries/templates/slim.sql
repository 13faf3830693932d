-- Copying the attached file `source` into a new one. Each {name} comes from the source's own schema.

-- name: begin
ATTACH :source AS source;
BEGIN;

-- name: objects
-- In the order in which they were made, which is that in which triggers fire.
SELECT iif(s.type = 'table', t.type, s.type), s.name, s.sql
FROM source.sqlite_schema s LEFT JOIN pragma_table_list t ON t.schema = 'source' AND t.name = s.name
WHERE s.sql IS NOT NULL AND s.name NOT GLOB 'sqlite_*' AND s.name NOT GLOB 'entry_terms*' ORDER BY s.rowid;

-- name: has_vectors
SELECT EXISTS (SELECT 1 FROM source.vector);

-- name: columns
SELECT name FROM pragma_table_info(:table, 'main');

-- name: copy_rows
INSERT INTO main."{table}" ({columns}) SELECT {columns} FROM source."{table}" NOT INDEXED;

-- name: copy_counters
DELETE FROM main.sqlite_sequence;
INSERT INTO main.sqlite_sequence SELECT * FROM source.sqlite_sequence;

-- name: drop_work_in_hand
-- Restoring the snapshot from before an import must not start that import again.
DELETE FROM main.import_run WHERE ended_at IS NULL;
DELETE FROM main.erasure WHERE rows_gone;

-- name: commit
COMMIT;
