-- For an accepted card: how often its failure or correction came up, before and after acceptance.
-- Counts and opportunities are both of sessions.

CREATE TABLE card_effects (
  card_id TEXT PRIMARY KEY,
  measure TEXT NOT NULL, -- failure, correction
  opportunity TEXT NOT NULL, -- what the denominators count, in the plural
  before_count INTEGER NOT NULL,
  before_opportunities INTEGER NOT NULL,
  after_count INTEGER NOT NULL,
  after_opportunities INTEGER NOT NULL,
  difference_low REAL, -- 95% interval of the rate after minus the rate before
  difference_high REAL,
  verdict TEXT NOT NULL, -- too_early, fewer, more, no_clear_change
  sentence TEXT NOT NULL, -- the above in words; holds no session text
  run_up_count INTEGER NOT NULL DEFAULT 0, -- the sessions just before acceptance, which before_* leave out
  run_up_opportunities INTEGER NOT NULL DEFAULT 0
);
