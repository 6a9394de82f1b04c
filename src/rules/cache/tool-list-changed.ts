import { toolNameOf } from "../../prefix/normalize.js";
import { quote } from "../describe.js";
import { toolSearch, weather } from "../example-parts.js";
import type { Rule } from "../rule.js";
import { clock, turnAfter, withTools } from "./example-pair.js";
import { missFrom } from "./miss.js";

export const toolListChanged: Rule = {
  id: "cache/tool-list-changed",
  phase: "advice",
  severity: "warning",
  summary: "A tool was added or removed",
  why: "Tools open the prompt, so one more or one fewer loses all that follows it. Deferred tools are outside the cached prefix, and so is a tool change in a system message at the end.",
  hint: "Send the same tools every time. Declare those that are needed later with `defer_loading: true`, beside a tool search tool.",
  wording: [],
  examples: () => ({
    invalid: [
      turnAfter("A tool added", { tools: [weather] }, withTools),
      turnAfter("A tool removed", withTools, { tools: [weather] }),
    ],
    valid: [
      turnAfter(
        "A deferred tool added",
        { tools: [toolSearch, weather] },
        { tools: [toolSearch, weather, { ...clock, defer_loading: true }] },
      ),
    ],
  }),
  check: (request) =>
    missFrom(request, ["tool added", "tool removed"], ({ before, after }) => {
      const name = quote(toolNameOf(after ?? before));
      return { message: `Tool ${name} was ${after ? "added or loaded" : "removed or deferred"}` };
    }),
};
