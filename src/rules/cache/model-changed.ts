import type { Rule } from "../rule.js";
import { turnAfter } from "./example-pair.js";
import { describeSetting, missFrom } from "./miss.js";

export const modelChanged: Rule = {
  id: "cache/model-changed",
  phase: "advice",
  severity: "warning",
  summary: "Another model cannot read the cache",
  why: "Each model has a cache of its own, so a switch writes the whole prompt again.",
  hint: "Keep one model for a conversation, and give side tasks to another in requests of their own.",
  wording: [],
  examples: () => ({
    invalid: [turnAfter("A switch within a conversation", {}, { model: "claude-sonnet-5" })],
    valid: [
      turnAfter("Another spelling of one model", { model: "claude-haiku-4-5" }, { model: "claude-haiku-4-5-20251001" }),
    ],
  }),
  check: (request) => missFrom(request, ["model"], describeSetting),
};
