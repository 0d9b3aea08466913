-- The order in which runs were judged, so that they can be judged again in the same order: the
-- revision of the transaction, and the place within it. The revision is 0 for a run that was stored
-- before these columns existed, and -1 for one that was stored but not judged.
ALTER TABLE runs ADD COLUMN revision BIGINT NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN place BIGINT NOT NULL DEFAULT 0;
CREATE INDEX runs_by_arrival ON runs (revision, place) WHERE revision > 0;

-- What operators did, as a busgauge.state.Decision. Revision and place are counted with the runs'.
CREATE TABLE actions (
  id          BIGINT  NOT NULL PRIMARY KEY,
  revision    BIGINT  NOT NULL,
  place       BIGINT  NOT NULL,
  time_millis BIGINT  NOT NULL,
  body        ${blob} NOT NULL
);
