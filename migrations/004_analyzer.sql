-- The analyzer's queue, its own decisions, and the prompts it has used.

-- One job for each node's present log. It is derived from the nodes and the records of failed attempts.
CREATE TABLE analysis_queue (
  id TEXT PRIMARY KEY,
  type TEXT NOT NULL, -- initial, reanalysis, connection_discovery
  priority INTEGER DEFAULT 100, -- lower comes first
  session_file TEXT NOT NULL,
  segment_start TEXT,
  segment_end TEXT,
  context TEXT, -- JSON
  status TEXT DEFAULT 'pending', -- pending, running, completed, failed
  queued_at TEXT DEFAULT (datetime('now')),
  started_at TEXT,
  completed_at TEXT,
  result_node_id TEXT REFERENCES nodes(id) ON DELETE CASCADE,
  error TEXT,
  retry_count INTEGER DEFAULT 0,
  max_retries INTEGER DEFAULT 3,
  node_id TEXT UNIQUE REFERENCES nodes(id) ON DELETE CASCADE,
  analyzer TEXT, -- the configured model and the prompt's hash; NULL when no model is configured
  outdated BOOLEAN -- analyzed with another model or prompt than those
);
CREATE INDEX idx_analysis_queue_status ON analysis_queue(status);
CREATE INDEX idx_analysis_queue_priority ON analysis_queue(priority);
CREATE INDEX idx_analysis_queue_node ON analysis_queue(result_node_id);

-- What the queue needs of each node, kept so that an update looks only at the nodes that changed.
CREATE TABLE analysis_state (
  node_id TEXT PRIMARY KEY REFERENCES nodes(id) ON DELETE CASCADE,
  has_work BOOLEAN NOT NULL, -- false for a node of nothing but copies and notices
  trouble INTEGER NOT NULL,
  -- The rest is NULL until a model has analyzed the node.
  model TEXT,
  prompt_version TEXT,
  activity TEXT, -- the log that the model read
  rules_version TEXT
);

CREATE TABLE daemon_decisions (
  id TEXT PRIMARY KEY,
  node_id TEXT REFERENCES nodes(id) ON DELETE CASCADE,
  timestamp TEXT DEFAULT (datetime('now')),
  decision TEXT NOT NULL,
  reasoning TEXT NOT NULL,
  user_feedback TEXT,
  earlier_version INTEGER -- set when only this version of the node has the decision, which stays for its feedback
);
CREATE INDEX idx_daemon_decisions_node ON daemon_decisions(node_id);

CREATE TABLE prompt_versions (
  version TEXT PRIMARY KEY,
  content_hash TEXT NOT NULL,
  created_at TEXT DEFAULT (datetime('now')),
  notes TEXT,
  file_path TEXT
);
