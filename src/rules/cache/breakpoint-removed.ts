import { assistant, cached, question, user } from "../example-parts.js";
import type { Rule } from "../rule.js";
import { turnAfter } from "./example-pair.js";
import { missFrom } from "./miss.js";

export const breakpointRemoved: Rule = {
  id: "cache/breakpoint-removed",
  phase: "advice",
  severity: "warning",
  summary: "No breakpoint covers what was cached",
  why: "The cache is read only at a breakpoint, and only up to it. A request that has none at or after the end of an entry pays for it in full.",
  hint: "Mark the last block of every request, or set the top-level `cache_control`.",
  wording: [],
  examples: () => ({
    invalid: [turnAfter("No marker at all", {}, { messages: [question, assistant("Cold."), user("And tomorrow?")] })],
    valid: [
      turnAfter(
        "The top-level marker instead",
        {},
        { ...cached(), messages: [question, assistant("Cold."), user("And tomorrow?")] },
      ),
    ],
  }),
  check: (request) =>
    missFrom(request, ["breakpoint removed"], () => ({
      message: "The previous request cached up to here, and this one has no breakpoint here or later",
    })),
};
