import { set } from "../../json/edit.js";
import { asArray } from "../../json/value.js";
import type { IndexedTool } from "../../request/tools.js";
import { capitalize, describeTool } from "../describe.js";
import { type Rule, unsafe } from "../rule.js";

const FIRST_FILTERING_VERSION = "20260209";

/** Such a tool is called from code unless it says otherwise. */
const filtersInCode = ({ type, value }: IndexedTool): boolean =>
  /^web_(search|fetch)_/.test(type) &&
  type.slice(-FIRST_FILTERING_VERSION.length) >= FIRST_FILTERING_VERSION &&
  asArray(value.allowed_callers).length === 0;

export const impliedCodeExecution: Rule = {
  id: "server/implied-code-execution",
  phase: "tools",
  severity: "warning",
  summary: "A tool needs calls from code, and the model or another tool is in the way",
  why: "The newer web tools filter their results in code, for which the API adds a `code_execution` tool of its own. That fails on a model without calls from code, and beside another tool of that name. This rule is silent without a refusal. Its fix has the model call the tools directly.",
  hint: 'Set allowed_callers to ["direct"].',
  wording: [
    "'{model}' «does not support programmatic tool calling»…",
    "«Auto-injecting tools would conflict» with existing tool names: {names}. Each tool name must be unique.",
  ],
  examples: () => {
    const search = { type: `web_search_${FIRST_FILTERING_VERSION}`, name: "web_search" };
    const refusal = "'claude-haiku-4-5-20251001' does not support programmatic tool calling";
    return {
      invalid: [
        {
          title: "On Haiku 4.5",
          request: { model: "claude-haiku-4-5", tools: [search] },
          context: { refusal },
          repaired: { tools: [{ ...search, allowed_callers: ["direct"] }] },
        },
      ],
      valid: [{ title: "No refusal", request: { tools: [search] } }],
    };
  },
  *check({ tools }, rejection) {
    if (!rejection) return;
    const takesNoCode = rejection.mentions("programmatic");
    for (const each of tools.filter((tool) => filtersInCode(tool) || (takesNoCode && tool.callableFromCode))) {
      yield {
        path: each.path,
        message: `${capitalize(describeTool(each))} is called from code.`,
        fix: unsafe("have it called directly", set([...each.path, "allowed_callers"], ["direct"])),
      };
    }
  },
};
