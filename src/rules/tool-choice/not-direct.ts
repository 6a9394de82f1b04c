import { callInstruction } from "../../fixes/instruction.js";
import type { JsonObject } from "../../json/value.js";
import { capitalize, describeTool } from "../describe.js";
import { codeExecution, question, system, tool } from "../example-parts.js";
import type { Rule } from "../rule.js";
import { askInstead } from "./ask-instead.js";

export const notDirect: Rule = {
  id: "tool-choice/not-direct",
  phase: "settings",
  severity: "error",
  summary: "The forced tool may only be called from code",
  why: "A forced call is a direct one, so the tool's `allowed_callers` must include `direct`.",
  hint: 'Add "direct" to allowed_callers, or do not force the tool.',
  wording: [],
  examples: () => {
    const forcing = (...allowed_callers: string[]): JsonObject => ({
      tools: [codeExecution, tool("get_weather", { allowed_callers })],
      tool_choice: { type: "tool", name: "get_weather" },
    });
    return {
      invalid: [
        {
          title: "Code only",
          request: forcing(codeExecution.type),
          repaired: { tool_choice: { type: "auto" }, messages: [question, system(callInstruction("get_weather"))] },
        },
      ],
      valid: [{ title: "Both", request: forcing("direct", codeExecution.type) }],
    };
  },
  *check(request) {
    const { type, name } = request.toolChoice;
    const forced = type === "tool" && typeof name === "string" ? request.tool(name) : undefined;
    const callers = forced?.value.allowed_callers;
    if (!forced || !Array.isArray(callers) || callers.includes("direct")) return;
    yield {
      path: ["tool_choice"],
      message: `${capitalize(describeTool(forced))} is forced, but only code may call it.`,
      fix: askInstead(request),
    };
  },
};
