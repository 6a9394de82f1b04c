import { copyOf, set } from "../../json/edit.js";
import { asArray } from "../../json/value.js";
import { hasBreakpoint } from "../../request/breakpoints.js";
import { quote } from "../describe.js";
import { weather } from "../example-parts.js";
import { type Rule, safe } from "../rule.js";
import { clock, turnAfter, withTools } from "./example-pair.js";
import { missFrom } from "./miss.js";

export const toolOrder: Rule = {
  id: "cache/tool-order",
  phase: "advice",
  severity: "warning",
  summary: "The tools come in another order",
  why: "Tools open the prompt, so a new order loses all that was cached. Lists that are gathered from a map, or from servers that answer in any order, do this on every request.",
  hint: "Sort the tools by name before each request.",
  wording: [],
  examples: () => ({
    invalid: [{ ...turnAfter("Two tools swapped", withTools, { tools: [clock, weather] }), mended: withTools }],
    valid: [turnAfter("The same order", withTools, {})],
  }),
  check: (request) =>
    missFrom(request, ["tool order"], ({ before, after }) => {
      const [old, current] = [asArray(before), asArray(after)];
      const at = current.findIndex((name, index) => name !== old[index]);
      const indices = old.flatMap((name) => request.tools.find((each) => each.name === name)?.path.at(-1) ?? []);
      // A marker would move with its tool, and so cache another part of the list.
      const canRestore =
        indices.length === request.tools.length &&
        new Set(indices).size === indices.length &&
        !request.tools.some(hasBreakpoint);
      return {
        message: `Tool ${quote(current[at])} now stands where ${quote(old[at])} stood`,
        fix: canRestore
          ? safe(
              "restore the earlier order",
              set(
                ["tools"],
                indices.map((index) => copyOf(["tools", index])),
              ),
            )
          : undefined,
      };
    }),
};
