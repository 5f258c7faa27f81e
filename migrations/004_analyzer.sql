-- The analyzer's queue, its own decisions, and the prompts it has used.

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
  result_node_id TEXT REFERENCES nodes(id),
  error TEXT,
  retry_count INTEGER DEFAULT 0,
  max_retries INTEGER DEFAULT 3
);
CREATE INDEX idx_analysis_queue_status ON analysis_queue(status);
CREATE INDEX idx_analysis_queue_priority ON analysis_queue(priority);
CREATE INDEX idx_analysis_queue_node ON analysis_queue(result_node_id);

CREATE TABLE daemon_decisions (
  id TEXT PRIMARY KEY,
  node_id TEXT REFERENCES nodes(id) ON DELETE CASCADE,
  timestamp TEXT DEFAULT (datetime('now')),
  decision TEXT NOT NULL,
  reasoning TEXT NOT NULL,
  user_feedback TEXT
);
CREATE INDEX idx_daemon_decisions_node ON daemon_decisions(node_id);

CREATE TABLE prompt_versions (
  version TEXT PRIMARY KEY,
  content_hash TEXT NOT NULL,
  created_at TEXT DEFAULT (datetime('now')),
  notes TEXT,
  file_path TEXT
);
