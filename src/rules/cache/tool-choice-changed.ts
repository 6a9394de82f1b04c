import type { Rule } from "../rule.js";
import { cachingSystem, turnAfter, withTools } from "./example-pair.js";
import { describeSetting, missFrom } from "./miss.js";

export const toolChoiceChanged: Rule = {
  id: "cache/tool-choice-changed",
  phase: "advice",
  severity: "warning",
  summary: "`tool_choice` has changed",
  why: "A change to `tool_choice`, or to `disable_parallel_tool_use` in it, loses the cached messages. Tools and system prompt are kept, if they have a breakpoint of their own.",
  hint: "Hold `tool_choice` steady and ask for the call in words, or put a breakpoint on the system prompt.",
  wording: [],
  examples: () => ({
    invalid: [turnAfter("From auto to none", withTools, { tool_choice: { type: "none" } })],
    valid: [
      turnAfter("The default spelled out", withTools, { tool_choice: { type: "auto" } }),
      turnAfter("No messages were cached", { ...withTools, ...cachingSystem }, { tool_choice: { type: "none" } }),
    ],
  }),
  check: (request) => missFrom(request, ["tool choice"], describeSetting),
};
