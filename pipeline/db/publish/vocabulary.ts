// The words that may stand in a site with no free text. All of them are public, and none comes from a user.

function words(list: string): string[] {
  return list.trim().split(/\s+/);
}

export const AGENTS: readonly string[] = ["pi", "claude-code", "codex"];

export const NODE_TYPES: readonly string[] = words(
  "coding debugging refactoring testing documentation review research planning sysadmin other",
);

/** The tools that come with the three agents. */
export const BUILT_IN_TOOLS: ReadonlySet<string> = new Set(
  words(`bash read edit write grep find ls
  Agent AskUserQuestion Bash BashOutput CronCreate Edit EnterPlanMode ExitPlanMode Glob Grep KillShell LS MultiEdit
  NotebookEdit Read ScheduleWakeup Skill Task TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TodoWrite
  ToolSearch WebFetch WebSearch Write
  apply_patch close_agent exec exec_command local_shell request_user_input send_input shell shell_command spawn_agent
  update_plan view_image wait wait_agent web_search write_stdin`),
);

const MODEL_WORDS: ReadonlySet<string> = new Set(
  words(`anthropic claude opus sonnet haiku openai gpt codex oss google gemini gemma meta llama mistral devstral
  codestral deepseek qwen glm kimi moonshotai minimax grok xai
  air chat code coder exp fast flash free high instruct large latest lite low max medium mini nano plus preview pro
  reasoner small spark thinking turbo`),
);

/** Whether a model's id is made only of the words of public models and of version numbers. */
export function isPublicModel(id: string): boolean {
  const parts = id.toLowerCase().split(/[-./:@]/);
  return parts.every((part) => MODEL_WORDS.has(part.replace(/\d{1,2}$/, "")) || /^[a-z]?\d{1,8}[a-z]?$/.test(part));
}
