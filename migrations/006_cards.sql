-- Lessons merged into cards, their review, and whether they helped.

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
  accepted_at TEXT
);

CREATE TABLE card_lessons (
  card_id TEXT NOT NULL,
  lesson_id TEXT NOT NULL REFERENCES lessons(id) ON DELETE CASCADE,
  PRIMARY KEY (lesson_id, card_id)
);

CREATE TABLE card_history (
  card_id TEXT NOT NULL,
  at TEXT NOT NULL,
  event TEXT NOT NULL, -- proposed, accepted, edited, rejected, retired, resolved
  note TEXT
);
