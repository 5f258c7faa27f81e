-- The failures and lessons in the versions that release 0.1.0 wrote. Its site named pages by their wording, and links to
-- those pages keep working after a session is read again.
CREATE TABLE former_findings (
  node_id TEXT NOT NULL REFERENCES nodes(id) ON DELETE CASCADE,
  line INTEGER,
  pattern_id TEXT, -- the id that a failure had; the other columns are for a lesson
  level TEXT,
  subject TEXT,
  summary TEXT
);
CREATE INDEX idx_former_findings_node ON former_findings(node_id);
