import { hasBeta } from "../../api/context.js";
import { EXTRA_INPUT } from "../../api/rejection.js";
import { isSet, type Path, valueAt } from "../../json/value.js";
import type { IndexedRequest } from "../../request/indexed-request.js";
import { describePlace } from "../describe.js";
import type { Rule } from "../rule.js";

const parameter = (...path: Path): ((request: IndexedRequest) => Path | undefined) => {
  return ({ body }) => (isSet(valueAt(body, path)) ? path : undefined);
};

const onSystemMessage = (key: string): ((request: IndexedRequest) => Path | undefined) => {
  return ({ messages }) => {
    const found = messages.find(({ role, value }) => role === "system" && isSet(value[key]));
    return found && [...found.path, key];
  };
};

/** Each feature with the betas that enable it, and the first place where a request uses it. */
const FEATURES: readonly { betas: readonly string[]; usedAt(request: IndexedRequest): Path | undefined }[] = [
  { betas: ["message-threads-2026-08-12"], usedAt: parameter("thread") },
  { betas: ["resumption-2026-10-08"], usedAt: parameter("resumption") },
  { betas: ["compact-2026-09-04"], usedAt: parameter("compaction") },
  { betas: ["context-management-2025-06-27", "compact-2026-01-12"], usedAt: parameter("context_management") },
  { betas: ["mcp-client-2026-11-21"], usedAt: parameter("mcp_servers") },
  { betas: ["thinking-binding-controls-2026-08-01"], usedAt: parameter("thinking", "block_binding") },
  { betas: ["mid-conversation-system-clear-at-2026-08-21"], usedAt: onSystemMessage("clear_at") },
  {
    betas: ["mid-conversation-output-config-2026-07-01", "per-turn-control-2026-07-01"],
    usedAt: onSystemMessage("output_config"),
  },
  {
    betas: ["mid-conversation-tool-changes-2026-07-01", "inline-tools-2026-09-15"],
    usedAt: (request) => (request.blocks("tool_addition")[0] ?? request.blocks("tool_removal")[0])?.path,
  },
  {
    betas: ["prompt-caching-scope-2026-01-05"],
    usedAt: ({ body, breakpoints }) =>
      breakpoints.map(({ path }) => [...path, "scope"]).find((path) => isSet(valueAt(body, path))),
  },
  { betas: ["inline-tools-2026-09-15"], usedAt: ({ tools, allTools }) => allTools[tools.length]?.path },
];

export const missingBeta: Rule = {
  id: "shape/missing-beta",
  phase: "shape",
  severity: "warning",
  summary: "A beta feature is used without its header",
  why: "Without its `anthropic-beta` value, a beta field is an unknown field. Betas become generally available without notice, so this is a warning, and it is given only when the betas are known.",
  hint: "Add the beta to the anthropic-beta header.",
  wording: EXTRA_INPUT,
  examples: () => ({
    invalid: [{ title: "A thread without its beta", request: { thread: { type: "create" } }, context: { betas: [] } }],
    valid: [
      { title: "With it", request: { thread: { type: "create" } }, context: { betas: ["message-threads-2026-08-12"] } },
      { title: "The headers are unknown", request: { thread: { type: "create" } } },
    ],
  }),
  *check(request) {
    for (const { betas, usedAt } of FEATURES) {
      const path = betas.every((beta) => hasBeta(request.context, beta) === false) && usedAt(request);
      if (!path) continue;
      yield { path, message: `${describePlace(request, path)} needs the beta ${betas.join(" or ")}.` };
    }
  },
};
