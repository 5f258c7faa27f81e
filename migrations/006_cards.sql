-- Lessons merged into cards, and their review.

CREATE TABLE cards (
  id TEXT PRIMARY KEY,
  status TEXT NOT NULL, -- candidate, proposed, accepted, rejected, retired, resolved
  scope TEXT NOT NULL, -- project, model, tool, everywhere
  subject TEXT, -- the project as `nodes.project` names it, the model or the tool
  text TEXT NOT NULL,
  details TEXT,
  file TEXT, -- while the card is on the data branch
  from_person BOOLEAN NOT NULL, -- a person's own instruction, or written by hand
  sessions INTEGER NOT NULL,
  occurrences INTEGER NOT NULL,
  score REAL NOT NULL, -- higher is better supported
  pattern_id TEXT, -- in failure_patterns
  first_seen TEXT,
  last_seen TEXT,
  accepted_at TEXT, -- NULL until a command that writes has recorded the verdict
  subject_seen TEXT -- the subject as the card's file names it: for a project, a remote or a folder
);

CREATE TABLE card_lessons (
  card_id TEXT NOT NULL,
  lesson_id TEXT NOT NULL REFERENCES lessons(id) ON DELETE CASCADE,
  PRIMARY KEY (lesson_id, card_id)
);
CREATE INDEX idx_card_lessons_card ON card_lessons(card_id);

CREATE TABLE card_history (
  card_id TEXT NOT NULL,
  at TEXT NOT NULL,
  event TEXT NOT NULL, -- proposed, accepted, edited, rejected, retired, resolved
  note TEXT
);
CREATE INDEX idx_card_history_card ON card_history(card_id);
