-- name: record
-- Unscoped: writes only.
INSERT INTO spending (day, purpose, calls, failures, input_tokens, output_tokens)
VALUES (:day, :purpose, 1, :failed, :input, :output)
ON CONFLICT DO UPDATE SET
    calls = calls + 1, failures = failures + :failed,
    input_tokens = input_tokens + :input, output_tokens = output_tokens + :output;
INSERT INTO chat_spending (chat_id, day, calls, tokens)
SELECT id, :day, 1, :input + :output FROM chat WHERE id = :chat
ON CONFLICT DO UPDATE SET calls = calls + 1, tokens = tokens + :input + :output;

-- name: of_chat
SELECT tokens FROM chat_spending WHERE chat_id = :chat AND day = :day;

-- name: on_day
SELECT purpose, calls, failures, input_tokens + output_tokens AS tokens
FROM spending WHERE day = :day ORDER BY tokens DESC;
