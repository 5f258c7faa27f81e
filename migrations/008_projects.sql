-- Each project's brain and its episodes.

CREATE TABLE project_brains (
  project TEXT PRIMARY KEY,
  state TEXT NOT NULL, -- brain.json
  markdown TEXT NOT NULL, -- brain.md
  updated_at TEXT,
  notes TEXT, -- JSON: the parts of brain.md below the cards, before any is dropped for size
  last_update TEXT, -- brain.last_update.json
  place TEXT, -- JSON: a folder and remote that resolve to this project
  model TEXT, -- the model used last
  inputs TEXT -- a hash of what the row was made from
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
  node_ids TEXT NOT NULL, -- JSON array
  file TEXT, -- relative to the brain
  content TEXT -- the file's JSON
);
CREATE INDEX idx_episodes_project ON episodes(project);
CREATE INDEX idx_episodes_session ON episodes(session_id);

-- With these two, a hook finds a folder's project without reading the config or the nodes.
CREATE TABLE project_places (
  folder TEXT,
  root TEXT,
  remote TEXT,
  in_repository BOOLEAN NOT NULL,
  project TEXT NOT NULL
);
CREATE TABLE context_settings (settings TEXT NOT NULL); -- one row of JSON

-- What the activity of each project's latest nodes says about goals, plans and commands.
CREATE TABLE node_work (
  node_id TEXT PRIMARY KEY REFERENCES nodes(id) ON DELETE CASCADE,
  work TEXT NOT NULL -- JSON
);

CREATE INDEX idx_activity_events_decisions ON activity_events(node_id)
  WHERE source = 'user' AND event_type = 'user_message' AND payload LIKE '%remember this decision%';
