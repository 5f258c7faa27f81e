-- Each project's brain and its episodes.

CREATE TABLE project_brains (
  project TEXT PRIMARY KEY,
  state TEXT NOT NULL, -- brain.json
  markdown TEXT NOT NULL, -- brain.md
  updated_at TEXT
);

CREATE TABLE episodes (
  project TEXT NOT NULL,
  session_id TEXT NOT NULL,
  agent TEXT,
  started_at TEXT NOT NULL,
  ended_at TEXT,
  summary TEXT NOT NULL,
  outcome TEXT,
  note TEXT, -- such as "no transcript"
  node_ids TEXT NOT NULL -- JSON array
);
CREATE INDEX idx_episodes_project ON episodes(project);
