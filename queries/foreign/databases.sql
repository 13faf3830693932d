-- Run on other programs' databases, never on amber.db. Their columns differ between versions, so
-- most queries take them all. Each is named after the table that it needs.

-- name: copy
VACUUM INTO :copy;

-- name: copy_preferences
-- AstrBot's file holds much else, which is none of Amber's business.
ATTACH :copy AS copy;
CREATE TABLE copy.preferences AS
SELECT scope, scope_id, key, value FROM main.preferences
WHERE scope = 'plugin' AND scope_id LIKE '%/astrbot_plugin_iris_memory';

-- name: distrust
PRAGMA trusted_schema = OFF;

-- name: tables
SELECT lower(name) FROM sqlite_schema WHERE type = 'table';

-- name: message
SELECT * FROM message;

-- name: long_term
SELECT * FROM long_term;

-- name: short_term
SELECT * FROM short_term;

-- name: expressions
SELECT * FROM expressions;

-- name: jargons
SELECT * FROM jargons;

-- name: message_buffer
SELECT * FROM message_buffer;

-- name: chat_name_cache
SELECT * FROM chat_name_cache;

-- name: memories
SELECT * FROM memories;

-- name: memories_archive
SELECT * FROM memories_archive;

-- name: nodes
SELECT * FROM nodes;

-- name: edges
SELECT * FROM edges;

-- name: expression_pattern
SELECT * FROM expression_pattern;

-- name: jargon
SELECT * FROM jargon;

-- name: kg_nodes
SELECT * FROM kg_nodes;

-- name: kg_edges
SELECT * FROM kg_edges;

-- name: documents
SELECT * FROM documents;

-- name: memory_sources
SELECT * FROM memory_sources;

-- name: messages
SELECT * FROM messages;

-- name: impression
SELECT * FROM impression;

-- name: preferences
SELECT key, value FROM preferences
WHERE scope = 'plugin' AND scope_id LIKE '%/astrbot_plugin_iris_memory';

-- name: embedding_metadata
-- Chroma keeps a row for each key of each memory.
SELECT e.embedding_id AS memory_id,
       json_group_object(m.key, coalesce(m.string_value, m.int_value, m.float_value)) AS metadata
FROM segments s JOIN embeddings e ON e.segment_id = s.id JOIN embedding_metadata m ON m.id = e.id
WHERE s.scope = 'METADATA'
  AND s.collection = (SELECT id FROM collections ORDER BY name <> 'iris_memory', rowid LIMIT 1)
GROUP BY e.id;

-- name: graph_nodes
SELECT * FROM graph_nodes;

-- name: graph_edges
SELECT * FROM graph_edges;

-- name: conversations
-- Its times are in UTC, and do not say so.
SELECT conversation_id AS cid, user_id, persona_id, content,
       unixepoch(created_at) AS created_at, unixepoch(updated_at) AS updated_at
FROM conversations ORDER BY created_at;
