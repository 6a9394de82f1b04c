import { promptTokensOf } from "../../api/caching.js";
import { isLongEnough } from "../../cache/tokens.js";
import type { JsonObject } from "../../json/value.js";
import { previousRequest } from "../../prefix/previous.js";
import { baseRequest } from "../example-parts.js";
import type { Example, Rule } from "../rule.js";
import { markedQuestion } from "./example-pair.js";

function after(title: string, usage: JsonObject): Example {
  const request = { messages: [markedQuestion] };
  return { title, request, context: { previous: { request: { ...baseRequest, ...request }, response: { usage } } } };
}

export const tooShort: Rule = {
  id: "cache/too-short",
  phase: "advice",
  severity: "advice",
  summary: "The marked prefix was too short to be cached",
  why: "Below the model's minimum the API caches nothing, and does not say so. It shows in `usage`, where nothing is read and nothing written.",
  hint: "Put the breakpoint after more of the prompt. A growing conversation starts to cache once it is long enough.",
  wording: [],
  examples: () => ({
    invalid: [after("Nothing read and nothing written", { input_tokens: 300, cache_creation_input_tokens: 0 })],
    valid: [
      after("Written", { input_tokens: 3, cache_creation_input_tokens: 600 }),
      after("Long enough, so the cause lies elsewhere", { input_tokens: 30_000, cache_creation_input_tokens: 0 }),
    ],
  }),
  *check(request) {
    const usage = promptTokensOf(request.context.previous?.response);
    const before = usage && usage.read + usage.written === 0 ? previousRequest(request) : undefined;
    if (!usage || !before) return;
    const marker = request.automaticBreakpoint ?? request.breakpoints.at(-1);
    const wasMarked = before.automaticBreakpoint ?? before.breakpoints.at(-1);
    if (!marker || !wasMarked || isLongEnough(before, usage.uncached)) return;
    const minimum = before.model.minCacheTokens?.toLocaleString("en-US");
    const limit = minimum ? `${before.modelName} caches no prefix under ${minimum} tokens` : "Each model has a minimum";
    yield {
      path: marker.path,
      message: `The previous request had a breakpoint and cached nothing, so there is nothing to read. ${limit}, and its whole prompt had ${usage.uncached.toLocaleString("en-US")}.`,
    };
  },
};
