-- For SQLite and PostgreSQL alike; Dialect.java fills in the types. Times are Unix milliseconds.

-- Every run, as the busgauge.v1.Run that its agent sent.
CREATE TABLE runs (
  id            ${text} NOT NULL PRIMARY KEY,
  host          ${text} NOT NULL,
  pci           ${text} NOT NULL,
  time_millis   BIGINT  NOT NULL,
  stored_millis BIGINT  NOT NULL,
  body          ${blob} NOT NULL
);
CREATE INDEX runs_by_card ON runs (host, pci, time_millis);
CREATE INDEX runs_by_time ON runs (time_millis, host, pci);
CREATE INDEX runs_by_age ON runs (stored_millis);

-- What is left of a card's day once its runs have expired, as a busgauge.v1.Summary.
CREATE TABLE summaries (
  id          ${text} NOT NULL PRIMARY KEY,
  host        ${text} NOT NULL,
  pci         ${text} NOT NULL,
  time_millis BIGINT  NOT NULL,
  body        ${blob} NOT NULL
);
CREATE INDEX summaries_by_card ON summaries (host, pci, time_millis);
CREATE INDEX summaries_by_time ON summaries (time_millis, host, pci);

-- Each combination of card, software and link that a slot was measured with, and when. The body
-- is a busgauge.v1.Run without measurements.
CREATE TABLE setups (
  host         ${text} NOT NULL,
  pci          ${text} NOT NULL,
  fingerprint  BIGINT  NOT NULL,
  first_millis BIGINT  NOT NULL,
  last_millis  BIGINT  NOT NULL,
  body         ${blob} NOT NULL,
  PRIMARY KEY (host, pci, fingerprint)
);

-- One row. Raising it is each transaction's first act, which makes collectors take turns.
CREATE TABLE ledger (revision BIGINT NOT NULL);
INSERT INTO ledger VALUES (0);

-- The detector's state, as a busgauge.state.Subject for each card, host and fleet-wide finding.
-- One that is gone keeps an empty row, from which the other collectors learn of it.
CREATE TABLE subjects (
  kind     ${text} NOT NULL,
  name     ${text} NOT NULL,
  part     ${text} NOT NULL,
  revision BIGINT  NOT NULL,
  body     ${blob} NOT NULL,
  PRIMARY KEY (kind, name, part)
);
CREATE INDEX subjects_by_revision ON subjects (revision);

-- Each opening, update and closing of a finding, as a busgauge.v1.FindingEvent.
CREATE TABLE events (
  revision BIGINT  NOT NULL,
  place    BIGINT  NOT NULL,
  host     ${text} NOT NULL,
  pci      ${text} NOT NULL,
  body     ${blob} NOT NULL,
  PRIMARY KEY (revision, place)
);
CREATE INDEX events_by_card ON events (host, pci);

-- Secrets are known only by their SHA-256. The role is the number of a busgauge.v1.Role.
CREATE TABLE credentials (
  sha256         ${text} NOT NULL PRIMARY KEY,
  role           BIGINT  NOT NULL,
  name           ${text} NOT NULL,
  created_millis BIGINT  NOT NULL,
  revoked_millis BIGINT  NOT NULL
);
CREATE INDEX credentials_by_name ON credentials (name);
