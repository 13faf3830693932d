-- name: counts
-- What an erasure would remove. It also runs on snapshots, so no step may need an index to be quick.
-- Unscoped: counts, for whoever may erase those rows.
-- Scans: the tables that are cleared, once for each erasure.
WITH whole AS MATERIALIZED (SELECT value FROM json_each(:whole)),
people AS MATERIALIZED (SELECT value FROM json_each(:people)),
within AS MATERIALIZED (SELECT value FROM json_each(:within)),
mentioning AS MATERIALIZED (
    SELECT item, item_id FROM mention WHERE :area IN ('all', 'memories') AND person_id IN people
),
own_line AS MATERIALIZED (
    SELECT id FROM message WHERE :area IN ('all', 'messages', 'memories') AND person_id IN people AND +chat_id IN within
),
line_about AS MATERIALIZED (
    SELECT id, person_id FROM message
    WHERE id IN (SELECT item_id FROM mentioning WHERE item = 'message') AND +chat_id IN within
),
line AS MATERIALIZED (
    SELECT id FROM own_line
    UNION SELECT id FROM message WHERE :area <> 'memories' AND reply_to IN own_line AND +person_id IS NULL
    UNION SELECT id FROM line_about WHERE :area = 'all' AND person_id IS NULL
),
memory_about AS MATERIALIZED (
    SELECT id, from_admin AND subject_id IS NULL AS is_group_note FROM memory
    WHERE id IN (SELECT item_id FROM mentioning WHERE item = 'memory') AND +chat_id IN within
),
lost_memory AS MATERIALIZED (
    SELECT id, kind FROM memory WHERE id IN (
        SELECT item_id FROM evidence WHERE message_id IN line AND +item = 'memory' AND role = 'source'
        UNION SELECT id FROM memory_about WHERE NOT is_group_note
        UNION SELECT id FROM memory
        WHERE :area IN ('all', 'memories') AND subject_id IN people AND +chat_id IN within
        UNION SELECT id FROM memory
        WHERE :area IN ('all', 'memories') AND speaker_id IN people AND +chat_id IN within
        UNION SELECT id FROM memory
        WHERE :area IN ('all', 'memories', 'messages') AND chat_id IN whole AND (:area <> 'messages' OR EXISTS (
            SELECT 1 FROM evidence WHERE item = 'memory' AND item_id = memory.id AND role = 'source'))
    )
),
lost_node AS MATERIALIZED (
    SELECT id FROM node WHERE :area IN ('all', 'graph') AND (chat_id IN whole OR person_id IN people AND +chat_id IN within)
)
SELECT
    iif(:area IN ('all', 'messages'),
        (SELECT count(*) FROM line) + (SELECT count(*) FROM message WHERE chat_id IN whole), 0) AS messages,
    (SELECT count(*) FROM lost_memory WHERE kind <> 'summary') AS memories,
    (SELECT count(*) FROM lost_memory WHERE kind = 'summary') AS episodes,
    (SELECT count(*) FROM lost_node) AS nodes,
    (SELECT count(*) FROM edge WHERE :area IN ('all', 'graph') AND (
        source_id IN lost_node OR target_id IN lost_node OR speaker_id IN people AND chat_id IN within)) AS links,
    (SELECT count(*) FROM profile WHERE CASE :area
        WHEN 'group' THEN person_id IS NULL AND chat_id IN whole
        WHEN 'profile' THEN chat_id IN whole AND (person_id IS NOT NULL OR :everything)
                            OR person_id IN people AND chat_id IN within
        WHEN 'all' THEN chat_id IN whole OR person_id IN people AND chat_id IN within END) AS profile_values,
    (SELECT count(*) FROM impression WHERE :area IN ('all', 'profile')
        AND (chat_id IN whole OR person_id IN people AND chat_id IN within)) AS impressions,
    (SELECT count(*) FROM favour WHERE :area IN ('all', 'profile') AND (:everything OR person_id IN people)) AS favours,
    (SELECT count(*) FROM expression WHERE :area = 'all' AND chat_id IN whole)
        + (SELECT count(*) FROM jargon WHERE :area = 'all' AND chat_id IN whole) AS phrases,
    (SELECT count(*) FROM member WHERE :area = 'all'
        AND (chat_id IN whole OR person_id IN people AND chat_id IN within)) AS names,
    (SELECT count(*) FROM chat WHERE :area = 'all' AND id IN whole AND (name <> '' OR session <> '')) AS chats,
    (SELECT count(*) FROM memory_about WHERE is_group_note AND id NOT IN (SELECT id FROM lost_memory)) AS notes,
    (SELECT count(*) FROM line_about WHERE person_id IS NOT NULL AND person_id NOT IN people) AS others_lines;
