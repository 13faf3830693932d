-- Statements that serve every table alike. core/tables.py fills each {name} from the schema itself,
-- never from outside text. Unscoped: they serve erasure, export, import and repair, and reach no chat.

-- name: columns
SELECT t.name AS owner, c.name, c.type, c."notnull" OR c.pk AS required, c.pk, f."table" AS parent
FROM pragma_table_list t JOIN pragma_table_info(t.name) c
LEFT JOIN pragma_foreign_key_list(t.name) f ON f."from" = c.name
WHERE t.schema = 'main' AND t.type = 'table' AND t.name NOT LIKE 'sqlite%' ORDER BY t.name, c.cid;

-- name: equals
"{column}" IS :{column}

-- name: filled
"{column}" IS NOT NULL

-- name: among
"{column}" IN (SELECT value FROM json_each(:{name}))

-- name: belongs
"{column}" IN (SELECT id FROM "{parent}" WHERE {where})

-- name: select
SELECT {columns} FROM "{table}" WHERE {where} ORDER BY {key};

-- name: distinct
SELECT DISTINCT "{column}" FROM "{table}" WHERE {where};

-- name: insert
INSERT INTO "{table}" ({columns}) VALUES ({values}) ON CONFLICT DO NOTHING RETURNING {key};

-- name: last_id
SELECT max((SELECT ifnull(max(id), 0) FROM "{table}"),
           (SELECT ifnull(max(seq), 0) FROM sqlite_sequence WHERE name = '{table}'));

-- name: delete
DELETE FROM "{table}" WHERE ({key}) IN (SELECT {key} FROM "{table}" WHERE {where} LIMIT :limit)
RETURNING 1;

-- name: empty
DELETE FROM "{table}";

-- name: drop
DROP {kind} "{table}";

-- name: repoint
-- A row that would collide with one of :new's own is left behind.
UPDATE OR IGNORE "{table}" SET "{column}" = :new WHERE "{column}" = :old;


-- Importing

-- name: start_import
CREATE TEMP TABLE IF NOT EXISTS imported (
    item TEXT, old INTEGER, new INTEGER, PRIMARY KEY (item, old)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS temp.imported_by_new ON imported (item, new);
DELETE FROM imported;

-- name: remember
INSERT INTO imported VALUES (:item, :old, :new);

-- name: new_id
SELECT new FROM imported WHERE item = :item AND old = :old;

-- name: new_id_up_to
SELECT new FROM imported WHERE item = :item AND old <= :old ORDER BY old DESC LIMIT 1;

-- name: twin
-- Each row here stands for one row of the file only, so two "+1" in one second stay two.
SELECT id FROM "{table}" t WHERE {where}
  AND NOT EXISTS (SELECT 1 FROM imported WHERE item = '{table}' AND new = t.id)
ORDER BY +id LIMIT 1;

-- name: link
UPDATE "{table}" SET "{column}" = :new WHERE id = :id AND NOT ifnull("{column}", 0);


-- Hand edits. Guards are stored in the file, so they keep to SQLite 3.30.

-- name: guard
CREATE TRIGGER "guard_{table}_{event}" BEFORE {event} ON "{table}" WHEN CASE {tests} END IS NOT NULL
BEGIN
    DELETE FROM fault WHERE name = 'edit';
    INSERT INTO fault (name, failed_at, error) VALUES ('edit', CAST(strftime('%s', 'now') AS INTEGER),
        'A change was skipped: {table}.' || substr(CASE {tests} END, 1, 200));
    SELECT RAISE(IGNORE);
END;

-- name: test_text
WHEN typeof(new."{column}") = 'blob' THEN '{column} must be text, not ' || quote(new."{column}")

-- name: test_number
WHEN new."{column}" NOT BETWEEN {low} AND {high}
THEN '{column} must be {what}, not ' || quote(new."{column}")

-- name: mend
UPDATE OR IGNORE "{table}" SET "{column}" = :text WHERE CAST("{column}" AS BLOB) = :bytes RETURNING 1;
