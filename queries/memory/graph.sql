-- name: find_member
SELECT id FROM visible_node
WHERE person_id = :person AND +chat_id = :chat AND persona IN ('', :persona);

-- name: find_thing
SELECT id FROM visible_node
WHERE chat_id = :chat AND name = :name COLLATE NOCASE AND person_id IS NULL AND persona IN ('', :persona);

-- name: add_node
INSERT INTO node (chat_id, persona, label, name, person_id, said_at)
VALUES (:chat, :persona, :label, :name, :person, :at) RETURNING id;

-- name: find_edge
SELECT id FROM visible_edge
WHERE memory_id = :id AND +source_id = :source_id AND +target_id = :target_id AND relation = :relation;

-- name: add_edge
INSERT INTO edge (chat_id, persona, source_id, target_id, relation, weight, speaker_id, memory_id, said_at)
VALUES (:chat_id, :persona, :source_id, :target_id, :relation, :confidence, :speaker_id, :id, :said_at)
RETURNING id;

-- name: cite_like_memory
INSERT OR IGNORE INTO evidence (item, item_id, message_id, role)
SELECT :item, :id, message_id, role FROM evidence WHERE item = 'memory' AND item_id = :memory;

-- name: memory
SELECT * FROM visible_memory WHERE id = :id;

-- name: starting_with
-- A single character must be the whole name. Here and in `walk`, ids pass through a JSON array
-- because with `id IN (...)` the planner reads the chat's every row.
SELECT DISTINCT n.id, n.name FROM sight s CROSS JOIN json_each(:starts) p
CROSS JOIN json_each((SELECT json_group_array(id) FROM (
    SELECT id FROM visible_node WHERE chat_id = s.chat_id
    AND name COLLATE NOCASE BETWEEN p.value AND p.value || iif(length(p.value) > 1, char(0x10FFFF), '')
    ORDER BY name COLLATE NOCASE LIMIT 20))) i
CROSS JOIN visible_node n ON n.id = i.value
WHERE s.area = 'memory' AND n.person_id IS NULL;

-- name: containing
-- Reads every node in sight, so it is for searches that were asked for.
SELECT n.* FROM sight s CROSS JOIN visible_node n ON s.area = 'memory' AND n.chat_id = s.chat_id
WHERE instr(lower(n.text || ' ' || ifnull(
        (SELECT name FROM visible_member WHERE chat_id = n.chat_id AND person_id = n.person_id), n.name)),
    lower(:text))
  AND :label IN ('', lower(n.label))
ORDER BY length(n.name) * (:text <> ''), n.id DESC LIMIT :limit;

-- name: of_people
SELECT n.id FROM json_each(:people) p CROSS JOIN visible_node n ON n.person_id = p.value;

-- name: nodes
SELECT n.* FROM json_each(:ids) i CROSS JOIN visible_node n ON n.id = i.value;

-- name: walk
-- The edges within :hops of the seeds. Only a node's :fan strongest edges each way are followed,
-- so a hub costs no more than any other node.
WITH RECURSIVE walk (node, edge, hop, score) AS (
    SELECT value, NULL, 0, 2.0 FROM json_each(:seeds)
    UNION
    SELECT e.source_id + e.target_id - w.node, e.id, w.hop + 1, w.score * e.weight / 2
    FROM walk w CROSS JOIN json_each((SELECT json_group_array(id) FROM (
        SELECT * FROM (SELECT id FROM current_edge WHERE source_id = w.node ORDER BY weight DESC, id DESC LIMIT :fan)
        UNION ALL
        SELECT * FROM (SELECT id FROM current_edge WHERE target_id = w.node ORDER BY weight DESC, id DESC LIMIT :fan)))) i
    CROSS JOIN visible_edge e ON e.id = i.value
    WHERE w.hop < :hops
),
best AS (
    SELECT edge, min(hop) AS hop, max(score) AS score FROM walk WHERE hop > 0
    GROUP BY edge ORDER BY score DESC, edge DESC LIMIT 200
)
SELECT e.*, best.hop, best.score,
       (SELECT text FROM visible_memory WHERE id = e.memory_id AND e.source_id = e.target_id) AS note
FROM best CROSS JOIN visible_edge e ON e.id = best.edge ORDER BY best.score DESC, e.id DESC;

-- name: labels
SELECT n.label, count(*) FROM sight s CROSS JOIN visible_node n ON s.area = 'memory' AND n.chat_id = s.chat_id
GROUP BY n.label ORDER BY 2 DESC, 1;

-- name: relations
SELECT e.relation, count(*) FROM sight s CROSS JOIN visible_edge e ON s.area = 'memory' AND e.chat_id = s.chat_id
WHERE e.source_id <> e.target_id GROUP BY e.relation ORDER BY 2 DESC, 1;
