-- Every run, as the busgauge.v1.Run that its agent sent.
CREATE TABLE runs (
  id          TEXT    NOT NULL PRIMARY KEY,
  host        TEXT    NOT NULL,
  pci         TEXT    NOT NULL,
  time_millis INTEGER NOT NULL,
  body        BLOB    NOT NULL
);
CREATE INDEX runs_by_card ON runs (host, pci, time_millis);
CREATE INDEX runs_by_time ON runs (time_millis, host, pci);

-- The detector's state, as a busgauge.state.Subject for each card, host and fleet-wide finding.
CREATE TABLE subjects (
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  part TEXT NOT NULL,
  body BLOB NOT NULL,
  PRIMARY KEY (kind, name, part)
);

-- Each opening, update and closing of a finding, as a busgauge.v1.FindingEvent.
CREATE TABLE events (
  sequence INTEGER PRIMARY KEY,
  host     TEXT    NOT NULL,
  pci      TEXT    NOT NULL,
  body     BLOB    NOT NULL
);
CREATE INDEX events_by_card ON events (host, pci);
