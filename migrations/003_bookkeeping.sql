-- What an update needs in order to reload only the nodes that changed.

CREATE TABLE brain_state (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- Includes the nodes that own nothing, and so are not in `nodes`.
CREATE TABLE loaded_nodes (id TEXT PRIMARY KEY, stamp TEXT NOT NULL, problem TEXT);

-- `node_id` holds copies of events or responses that `owner_id` claimed first.
CREATE TABLE copies (
  node_id TEXT NOT NULL,
  owner_id TEXT NOT NULL,
  events INTEGER NOT NULL,
  last_seq INTEGER NOT NULL,
  PRIMARY KEY (node_id, owner_id)
);
CREATE INDEX idx_copies_owner ON copies(owner_id);

-- Session files and lines that ingest passed over on this machine, and invalid files of the brain.
CREATE TABLE skipped_files (file TEXT NOT NULL, line INTEGER, reason TEXT NOT NULL);
