-- name: record
INSERT INTO spending (day, purpose, calls, failures, input_tokens, output_tokens)
VALUES (:day, :purpose, 1, :failed, :input, :output)
ON CONFLICT DO UPDATE SET
    calls = calls + 1, failures = failures + :failed,
    input_tokens = input_tokens + :input, output_tokens = output_tokens + :output;

-- name: on_day
SELECT purpose, calls, failures, input_tokens + output_tokens AS tokens
FROM spending WHERE day = :day ORDER BY tokens DESC;
