-- The current version of each node, and what its analysis says.
-- `seq` is an event's index in the node's activity log; `line` is its line in the session file.

CREATE TABLE nodes (
  id TEXT PRIMARY KEY,
  version INTEGER NOT NULL DEFAULT 1,
  session_file TEXT NOT NULL,
  segment_start TEXT,
  segment_end TEXT,
  computer TEXT,
  type TEXT,
  project TEXT,
  is_new_project BOOLEAN,
  had_clear_goal BOOLEAN,
  outcome TEXT,
  tokens_used INTEGER DEFAULT 0,
  cost REAL DEFAULT 0.0, -- of the priced tokens; NULL when none is priced
  duration_minutes INTEGER DEFAULT 0,
  timestamp TEXT NOT NULL,
  analyzed_at TEXT NOT NULL,
  analyzer_version TEXT,
  data_file TEXT NOT NULL,
  created_at TEXT DEFAULT (datetime('now')),
  updated_at TEXT DEFAULT (datetime('now')),
  agent TEXT,
  session_id TEXT,
  thread TEXT,
  subagent TEXT,
  title TEXT,
  summary TEXT,
  ended_at TEXT,
  folder TEXT,
  git_branch TEXT,
  analyzed_by TEXT, -- the model, or NULL for the rules
  unpriced_tokens INTEGER DEFAULT 0
);
CREATE INDEX idx_nodes_project ON nodes(project);
CREATE INDEX idx_nodes_type ON nodes(type);
CREATE INDEX idx_nodes_timestamp ON nodes(timestamp);
CREATE INDEX idx_nodes_analyzed_at ON nodes(analyzed_at);
CREATE INDEX idx_nodes_analyzer_version ON nodes(analyzer_version);
CREATE INDEX idx_nodes_computer ON nodes(computer);
CREATE INDEX idx_nodes_session ON nodes(session_id);

CREATE TABLE node_versions (
  node_id TEXT NOT NULL REFERENCES nodes(id) ON DELETE CASCADE,
  version INTEGER NOT NULL,
  data_file TEXT NOT NULL,
  analyzed_at TEXT NOT NULL,
  analyzer_version TEXT,
  title TEXT,
  summary TEXT,
  type TEXT,
  outcome TEXT,
  end_line INTEGER,
  tokens_used INTEGER, -- as the file has it, copies included
  errors INTEGER,
  lessons TEXT, -- JSON array of summaries
  PRIMARY KEY (node_id, data_file)
);

CREATE TABLE edges (
  id TEXT PRIMARY KEY,
  source_node_id TEXT NOT NULL REFERENCES nodes(id) ON DELETE CASCADE,
  target_node_id TEXT NOT NULL REFERENCES nodes(id) ON DELETE CASCADE,
  type TEXT NOT NULL,
  metadata TEXT, -- JSON; inferred edges have a `reason`
  created_at TEXT DEFAULT (datetime('now')),
  created_by TEXT -- boundary, daemon, user
);
CREATE INDEX idx_edges_source ON edges(source_node_id);
CREATE INDEX idx_edges_target ON edges(target_node_id);
CREATE INDEX idx_edges_type ON edges(type);

CREATE TABLE tags (
  node_id TEXT NOT NULL REFERENCES nodes(id) ON DELETE CASCADE,
  tag TEXT NOT NULL,
  PRIMARY KEY (node_id, tag)
);

CREATE TABLE topics (
  node_id TEXT NOT NULL REFERENCES nodes(id) ON DELETE CASCADE,
  topic TEXT NOT NULL,
  PRIMARY KEY (node_id, topic)
);

CREATE TABLE files_touched (
  node_id TEXT NOT NULL REFERENCES nodes(id) ON DELETE CASCADE,
  path TEXT NOT NULL,
  PRIMARY KEY (node_id, path)
);

CREATE TABLE key_decisions (
  node_id TEXT NOT NULL REFERENCES nodes(id) ON DELETE CASCADE,
  position INTEGER NOT NULL,
  what TEXT NOT NULL,
  why TEXT NOT NULL,
  alternatives TEXT NOT NULL, -- JSON array
  seq INTEGER,
  line INTEGER,
  quote TEXT,
  created_at TEXT,
  PRIMARY KEY (node_id, position)
);

CREATE TABLE lessons (
  id TEXT PRIMARY KEY,
  node_id TEXT NOT NULL REFERENCES nodes(id) ON DELETE CASCADE,
  level TEXT NOT NULL,
  summary TEXT NOT NULL,
  details TEXT,
  confidence TEXT,
  created_at TEXT DEFAULT (datetime('now')),
  basis TEXT, -- instruction, correction, fix, remedy, inferred
  subject TEXT, -- the tool, model, skill or subagent
  error_seq INTEGER -- the failed call that it would have prevented
);
CREATE INDEX idx_lessons_node ON lessons(node_id);
CREATE INDEX idx_lessons_level ON lessons(level);

CREATE TABLE lesson_tags (
  lesson_id TEXT NOT NULL REFERENCES lessons(id) ON DELETE CASCADE,
  tag TEXT NOT NULL,
  PRIMARY KEY (lesson_id, tag)
);

CREATE TABLE lesson_evidence (
  lesson_id TEXT NOT NULL REFERENCES lessons(id) ON DELETE CASCADE,
  line INTEGER,
  quote TEXT NOT NULL,
  seq INTEGER,
  position INTEGER NOT NULL,
  PRIMARY KEY (lesson_id, position)
);

CREATE TABLE model_quirks (
  id TEXT PRIMARY KEY,
  node_id TEXT NOT NULL REFERENCES nodes(id) ON DELETE CASCADE,
  model TEXT NOT NULL,
  observation TEXT NOT NULL,
  frequency TEXT,
  workaround TEXT,
  created_at TEXT DEFAULT (datetime('now'))
);
CREATE INDEX idx_model_quirks_model ON model_quirks(model);
CREATE INDEX idx_model_quirks_node ON model_quirks(node_id);

CREATE TABLE prompting_notes (
  node_id TEXT NOT NULL REFERENCES nodes(id) ON DELETE CASCADE,
  kind TEXT NOT NULL, -- win, failure
  note TEXT NOT NULL,
  PRIMARY KEY (node_id, kind, note)
);

-- Real failures only. `created_at` is the time of the call.
CREATE TABLE tool_errors (
  id TEXT PRIMARY KEY,
  node_id TEXT NOT NULL REFERENCES nodes(id) ON DELETE CASCADE,
  tool TEXT NOT NULL,
  error_type TEXT NOT NULL,
  context TEXT,
  model TEXT,
  created_at TEXT DEFAULT (datetime('now')),
  call_id TEXT,
  seq INTEGER,
  line INTEGER,
  message TEXT,
  cause TEXT,
  resolved_seq INTEGER, -- NULL when never resolved
  resolved_call_id TEXT,
  resolved_context TEXT,
  spent_calls INTEGER,
  spent_seconds INTEGER,
  spent_tokens INTEGER
);
CREATE INDEX idx_tool_errors_tool ON tool_errors(tool);
CREATE INDEX idx_tool_errors_model ON tool_errors(model);
CREATE INDEX idx_tool_errors_node ON tool_errors(node_id);

CREATE TABLE signals (
  id TEXT PRIMARY KEY,
  node_id TEXT NOT NULL REFERENCES nodes(id) ON DELETE CASCADE,
  type TEXT NOT NULL,
  variety TEXT,
  detail TEXT NOT NULL,
  model TEXT,
  events TEXT NOT NULL, -- JSON array of {seq, line}
  created_at TEXT
);
CREATE INDEX idx_signals_node ON signals(node_id);
