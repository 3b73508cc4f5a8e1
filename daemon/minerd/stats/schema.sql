-- Format 1, which never changes: migrations.py leads on from it.
-- Times are milliseconds since the epoch; costs are billionths of a dollar.
CREATE TABLE state (
  epoch TEXT NOT NULL,  -- When it changes, every session is read again.
  cleared INTEGER NOT NULL  -- Cycles that started by then are not stored. 0 for none.
);
-- The cycles that were cleared although a wrong clock put them after `cleared`.
CREATE TABLE cleared_names (name INTEGER PRIMARY KEY);

CREATE TABLE folders (
  key INTEGER PRIMARY KEY, project INTEGER NOT NULL, name TEXT NOT NULL, within TEXT NOT NULL
);
CREATE TABLE names (name INTEGER PRIMARY KEY, cycle INTEGER NOT NULL);
-- JSON, as stored.py writes it. The tables below are sums of it.
CREATE TABLE facts (cycle INTEGER PRIMARY KEY, json BLOB NOT NULL);

CREATE TABLE cycles (
  cycle INTEGER PRIMARY KEY, start INTEGER, last INTEGER, prompted INTEGER,
  outcome TEXT,  -- NULL while the cycle may still be active.
  folder INTEGER, harness TEXT, session INTEGER
);
CREATE TABLE spend (
  cycle INTEGER, model TEXT, thinking_level TEXT, quarter INTEGER,
  calls REAL, input REAL, output REAL, cache_read REAL, cache_write REAL, cost REAL,
  unpriced REAL,  -- Tokens with no recorded cost.
  priced REAL,  -- Requests with one.
  timed REAL, duration REAL,
  PRIMARY KEY (cycle, model, thinking_level, quarter)
) WITHOUT ROWID;
CREATE TABLE tools (
  cycle INTEGER, model TEXT, name TEXT,
  calls INTEGER, errors INTEGER, timed INTEGER, duration INTEGER, longest INTEGER,
  PRIMARY KEY (cycle, model, name)
) WITHOUT ROWID;
CREATE TABLE errors (
  cycle INTEGER, model TEXT, category TEXT, status INTEGER, recovered INTEGER, count INTEGER,
  PRIMARY KEY (cycle, model, category, status, recovered)
) WITHOUT ROWID;
CREATE TABLE skills (
  cycle INTEGER, model TEXT, name TEXT, by_user INTEGER, PRIMARY KEY (cycle, name)
) WITHOUT ROWID;
