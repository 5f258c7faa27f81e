-- What is known of a recurring failure's cause and fix.

ALTER TABLE failure_patterns ADD COLUMN cause TEXT; -- one sentence; without a model, a line that the failing program printed
ALTER TABLE failure_patterns ADD COLUMN fix TEXT; -- one sentence; without a model, what most often changed before it worked
ALTER TABLE failure_patterns ADD COLUMN explained_by TEXT; -- the model that wrote cause and fix; NULL when they were observed
ALTER TABLE failure_patterns ADD COLUMN routine INTEGER DEFAULT 0; -- 1 when it is part of ordinary work, such as a compiler error or a merge conflict
ALTER TABLE failure_patterns ADD COLUMN actionable INTEGER DEFAULT 0; -- 1 when it is not routine and came up in two sessions, so that a lesson or a change of set-up could prevent it

ALTER TABLE pattern_occurrences ADD COLUMN fix TEXT; -- what changed between this failure and the success; NULL when nothing is seen to have
