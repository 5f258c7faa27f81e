import type { BACKENDS } from "../../../model/config/analyzer.ts";
import type { Backend, BackendSetting } from "./backend.ts";

type Module = { createBackend(setting: BackendSetting): Backend };

/** Only the one in use is loaded. */
const MODULES: Record<(typeof BACKENDS)[number], () => Promise<Module>> = {
  anthropic: () => import("./anthropic.ts"),
  openai: () => import("./openai.ts"),
  pi: () => import("./pi.ts"),
  claude: () => import("./claude.ts"),
  command: () => import("./command.ts"),
};

export async function loadBackend(name: keyof typeof MODULES, setting: BackendSetting): Promise<Backend> {
  return (await MODULES[name]()).createBackend(setting);
}
