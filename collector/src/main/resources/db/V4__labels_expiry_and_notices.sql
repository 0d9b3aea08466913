-- The name of every label that a run has had, for the header of an export.
CREATE TABLE labels (name ${text} NOT NULL PRIMARY KEY);

-- When an acceptance runs out; 0 for never, and once it has been reversed.
ALTER TABLE actions ADD COLUMN expires_millis BIGINT NOT NULL DEFAULT 0;

-- 1 for a credential that was made while the collector asked for none. Those that are older than
-- the first token of a secrets folder were.
ALTER TABLE credentials ADD COLUMN unchecked BIGINT NOT NULL DEFAULT 0;
UPDATE credentials SET unchecked = 1 WHERE NOT EXISTS (
  SELECT 1 FROM credentials AS token
  WHERE token.created_millis <= credentials.created_millis
    AND token.name IN ('join-' || SUBSTR(token.sha256, 1, 8), 'operator-' || SUBSTR(token.sha256, 1, 8))
);

-- At most one row: what the chat has been told, as a busgauge.state.Notices.
CREATE TABLE notices (body ${blob} NOT NULL);
