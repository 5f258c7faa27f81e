-- What lets an update look only at the sessions and places that changed.

ALTER TABLE loaded_nodes ADD COLUMN session TEXT /* the agent's id for it */;
ALTER TABLE loaded_nodes ADD COLUMN thread TEXT;
ALTER TABLE loaded_nodes ADD COLUMN parent_thread TEXT /* of a subagent */;
ALTER TABLE loaded_nodes ADD COLUMN visit TEXT /* its session and its folder */;
ALTER TABLE loaded_nodes ADD COLUMN place TEXT /* JSON, as the node's file has it */;
ALTER TABLE loaded_nodes ADD COLUMN started_at TEXT;
CREATE INDEX idx_loaded_nodes_visit ON loaded_nodes(visit);
CREATE INDEX idx_loaded_nodes_thread ON loaded_nodes(thread);
CREATE INDEX idx_loaded_nodes_subagents ON loaded_nodes(parent_thread, session) WHERE parent_thread IS NOT NULL;
CREATE INDEX idx_loaded_nodes_problems ON loaded_nodes(id) WHERE problem IS NOT NULL;

-- Each loaded node under its place, with the remote that its session's commands showed.
CREATE TABLE node_places (
  place TEXT NOT NULL, -- JSON
  visit TEXT NOT NULL,
  node_id TEXT NOT NULL,
  started_at TEXT NOT NULL,
  branch TEXT, -- if it is named for one piece of work
  commits TEXT, -- with spaces between them
  project TEXT,
  PRIMARY KEY (place, visit, node_id)
) WITHOUT ROWID;
CREATE INDEX idx_node_places_visit ON node_places(visit);

CREATE INDEX idx_episodes_notes ON episodes(session_id) WHERE note IS NOT NULL;
DROP INDEX idx_episodes_project;
CREATE INDEX idx_episodes_project ON episodes(project, file);
CREATE INDEX idx_cards_status ON cards(status);
