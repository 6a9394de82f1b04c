import type { Problem, Rule } from "../../rules/rule.js";
import type { LogRule } from "../findings.js";

/** A rule, as it stands for one of its problems. */
export function kindOf(
  { id, summary, ...rule }: Rule,
  { severity = rule.severity, hint = rule.hint }: Partial<Problem> = {},
): LogRule {
  return { id, summary, severity, hint };
}
