-- Failures grouped by cause, and totals for each model.

CREATE TABLE failure_patterns (
  id TEXT PRIMARY KEY,
  pattern TEXT NOT NULL,
  occurrences INTEGER DEFAULT 1,
  models TEXT, -- JSON array
  tools TEXT, -- JSON array
  example_nodes TEXT, -- JSON array
  last_seen TEXT,
  learning_opportunity TEXT,
  created_at TEXT DEFAULT (datetime('now')),
  updated_at TEXT DEFAULT (datetime('now')),
  kind TEXT, -- an error type or a signal type
  first_seen TEXT,
  spent_calls INTEGER, -- these five are the sums of pattern_occurrences
  spent_seconds INTEGER,
  spent_tokens INTEGER,
  spent_cost REAL,
  unpriced_tokens INTEGER
);

-- One row for each failure or signalled behaviour in a pattern.
-- Unlike those of tool_errors, its spent_* columns do not overlap, so they can be summed. A behaviour has none.
CREATE TABLE pattern_occurrences (
  pattern_id TEXT NOT NULL,
  node_id TEXT NOT NULL REFERENCES nodes(id) ON DELETE CASCADE,
  seq INTEGER,
  error_id TEXT, -- in tool_errors
  signal_id TEXT, -- in signals
  timestamp TEXT NOT NULL,
  model TEXT,
  tool TEXT,
  action TEXT, -- as in tool_usage
  spent_calls INTEGER,
  spent_seconds INTEGER,
  spent_tokens INTEGER,
  spent_cost REAL, -- of the priced tokens; NULL when none is priced
  unpriced_tokens INTEGER
);
CREATE INDEX idx_pattern_occurrences_pattern ON pattern_occurrences(pattern_id, timestamp, node_id);
CREATE INDEX idx_pattern_occurrences_node ON pattern_occurrences(node_id);

CREATE TABLE model_stats (
  model TEXT PRIMARY KEY,
  total_tokens INTEGER DEFAULT 0,
  total_cost REAL DEFAULT 0.0, -- of the priced tokens; NULL when none is priced
  total_sessions INTEGER DEFAULT 0,
  quirk_count INTEGER DEFAULT 0,
  error_count INTEGER DEFAULT 0,
  last_used TEXT,
  updated_at TEXT DEFAULT (datetime('now')),
  unpriced_tokens INTEGER DEFAULT 0
);

CREATE TABLE reports (date TEXT PRIMARY KEY, headline TEXT NOT NULL, markdown TEXT NOT NULL);

-- A cache for the inferred edges. Nodes are compared if they share one of `keys`, which are 32-bit integers.
-- Each of the last three columns sums the `tag`s of the nodes that this one was compared with, to tell when those change.
CREATE TABLE link_nodes (
  node_id TEXT PRIMARY KEY REFERENCES nodes(id) ON DELETE CASCADE,
  session TEXT NOT NULL,
  project TEXT NOT NULL,
  timestamp TEXT NOT NULL,
  tag INTEGER NOT NULL,
  keys BLOB NOT NULL,
  semantic INTEGER NOT NULL,
  reference INTEGER NOT NULL,
  failure_pattern INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE link_features (node_id TEXT PRIMARY KEY REFERENCES nodes(id) ON DELETE CASCADE, features TEXT NOT NULL);
