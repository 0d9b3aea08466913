-- Retired hosts and cards, once no collector keeps them in memory. The columns are those of `subjects`.
CREATE TABLE archive (
  kind ${text} NOT NULL,
  name ${text} NOT NULL,
  part ${text} NOT NULL,
  -- When it last had a run or was heard from.
  time_millis BIGINT NOT NULL,
  body ${blob} NOT NULL,
  PRIMARY KEY (name, kind, part)
);
CREATE INDEX archive_by_time ON archive (time_millis);
