-- What happened in each node. An event or response that several sessions hold stands here once, under its owner.

CREATE TABLE activity_events (
  node_id TEXT NOT NULL REFERENCES nodes(id) ON DELETE CASCADE,
  seq INTEGER NOT NULL,
  line INTEGER NOT NULL,
  event_type TEXT NOT NULL,
  source TEXT NOT NULL,
  intent TEXT,
  key TEXT NOT NULL UNIQUE,
  timestamp TEXT NOT NULL,
  model TEXT,
  tool TEXT,
  action TEXT,
  call_id TEXT,
  status TEXT, -- as the agent flagged it; tool_errors has the real failures
  stopped TEXT,
  duration_ms INTEGER,
  result_line INTEGER,
  payload TEXT NOT NULL, -- JSON
  PRIMARY KEY (node_id, seq)
);

CREATE TABLE responses (
  key TEXT PRIMARY KEY,
  node_id TEXT NOT NULL REFERENCES nodes(id) ON DELETE CASCADE,
  line INTEGER,
  timestamp TEXT NOT NULL,
  model TEXT NOT NULL,
  provider TEXT,
  input_tokens INTEGER NOT NULL,
  output_tokens INTEGER NOT NULL,
  cache_read_tokens INTEGER NOT NULL,
  cache_write_tokens INTEGER NOT NULL,
  cost REAL, -- NULL when unpriced
  relayed BOOLEAN NOT NULL -- known only from a parent's record of its subagent
);
CREATE INDEX idx_responses_node ON responses(node_id);

CREATE TABLE model_usage (
  node_id TEXT NOT NULL REFERENCES nodes(id) ON DELETE CASCADE,
  model TEXT NOT NULL,
  input_tokens INTEGER NOT NULL, -- without cached tokens
  output_tokens INTEGER NOT NULL,
  cache_read_tokens INTEGER NOT NULL,
  cache_write_tokens INTEGER NOT NULL,
  cost REAL, -- NULL when unpriced
  provider TEXT,
  responses INTEGER NOT NULL,
  unpriced_tokens INTEGER NOT NULL,
  PRIMARY KEY (node_id, model)
);

-- The agent's calls, counted: the denominator of a failure rate.
CREATE TABLE tool_usage (
  node_id TEXT NOT NULL REFERENCES nodes(id) ON DELETE CASCADE,
  tool TEXT NOT NULL,
  action TEXT NOT NULL,
  model TEXT,
  calls INTEGER NOT NULL
);
CREATE INDEX idx_tool_usage_node ON tool_usage(node_id);

-- `id` repeats `node_id`, so that a join on either works.
CREATE VIRTUAL TABLE nodes_fts USING fts5(
  node_id UNINDEXED, summary, decisions, lessons, tags, title, prompts, id UNINDEXED,
  tokenize = 'porter unicode61 remove_diacritics 2'
);
