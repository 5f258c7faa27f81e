import { promptHistory } from "../../store/prompts.ts";
import { deriveFeedback } from "./feedback.ts";
import { deriveQueue } from "./queue.ts";
import type { Derivation } from "./step.ts";

function derivePromptVersions({ db, brain }: Derivation): void {
  db.exec("DELETE FROM prompt_versions");
  for (const { version, hash, day, file } of promptHistory(brain.dir)) {
    db.insert("prompt_versions", { version, content_hash: hash, created_at: `${day}T00:00:00.000Z`, file_path: file });
  }
}

export function deriveAnalyzerTables(derivation: Derivation): void {
  derivePromptVersions(derivation);
  deriveQueue(derivation);
  deriveFeedback(derivation);
}
