import { isSelected, type RepairOptions } from "../../engine/options.js";
import { blockingFindingsOf } from "../../engine/run-repair.js";
import { plural } from "../../text/words.js";
import { describeLocation, locateFinding } from "../check/locate.js";
import { flagsToFix, heading } from "../check/report.js";
import { type Colours, printable } from "../terminal.js";
import type { MendedInput } from "./mend-input.js";

/** What was changed and what is left. Advice is `check`'s business, unless its rule was asked for. */
export function* remarksOn(
  results: readonly MendedInput[],
  options: RepairOptions,
  colours: Colours,
): Generator<string> {
  const total = { changes: 0, errors: 0, confirmed: 0 };
  for (const { input, subjects } of results) {
    for (const { document, subject, fixed, remaining, unsettled, originOf } of subjects) {
      const placeOf = (finding: (typeof remaining)[number]): string =>
        printable(describeLocation(locateFinding(input, document, subject, finding).place));
      for (const change of fixed) {
        yield `${placeOf(change)}: ${colours.green("fixed")} ${colours.bold(change.rule.id)}`;
        yield `  ${printable(change.message)}\n  ${colours.dim("fix:")} ${printable(change.fix.title)}`;
      }
      if (unsettled.length > 0) yield `Nothing was changed, since these fixes did not settle: ${unsettled.join(", ")}.`;

      for (const left of remaining) {
        if (left.severity === "advice" && !isSelected(left.rule, options.apply)) continue;
        const flags = left.fix ? flagsToFix(left).join(" ") : "";
        const next = flags ? `with ${flags}: ${left.fix?.title}` : `hint: ${left.hint}`;
        const asGiven = { ...left, path: originOf(left.path) };
        yield `${placeOf(asGiven)}: left: ${heading(asGiven, colours)}`;
        yield `  ${printable(left.message)}\n  ${printable(next)}`;
      }
      total.changes += fixed.length;
      total.errors += blockingFindingsOf({ fixed, remaining }).length;
      total.confirmed += [...fixed, ...remaining].filter(({ confirmed }) => confirmed).length;
    }
  }
  if (options.refusal && total.confirmed === 0) yield "No finding matches that error. Try toolmend explain on it.";
  const done = total.changes === 0 ? "Nothing changed" : plural(total.changes, "change");
  yield `${done}, ${total.errors === 0 ? "no error" : plural(total.errors, "error")} left.`;
}
