import { MAX_BREAKPOINTS } from "../../api/limits.js";
import { remove } from "../../json/edit.js";
import type { JsonObject } from "../../json/value.js";
import { breakpointOn, canHaveBreakpoint, hasBreakpoint } from "../../request/breakpoints.js";
import { cached, text, user } from "../example-parts.js";
import { type Rule, safe } from "../rule.js";

export const tooManyBreakpoints: Rule = {
  id: "cache-control/too-many",
  phase: "settings",
  severity: "error",
  summary: `There are more than ${MAX_BREAKPOINTS} cache markers`,
  why: "Layers that do not see each other each add their own, and a top-level `cache_control` counts as one. The fix keeps the last marker of the tools, of the system prompt and of the messages, and then the newest, since a marker covers all that comes before it.",
  hint: "Remove the previous turn's marker when you add a new one.",
  wording: ["«A maximum of 4 blocks with cache_control» may be provided. Found {n}."],
  examples: () => {
    const marked = (words: string): JsonObject => text(words, cached());
    const system = [marked("You forecast.")];
    const four = { system, messages: [user("a", marked("b"), marked("c"), marked("d"))] };
    return {
      invalid: [
        {
          title: "Five",
          request: { system, messages: [user(marked("a"), marked("b"), marked("c"), marked("d"))] },
          repaired: four,
        },
      ],
      valid: [{ title: "Four", request: four }],
    };
  },
  *check(request, rejection) {
    const { breakpoints: markers, automaticBreakpoint: automaticMarker } = request;
    const inlineTools = request.allTools.slice(request.tools.length).filter(({ path }) => path[4] === "tool");
    const nested = [...request.resultParts, ...inlineTools].flatMap((each) => breakpointOn(each) ?? []);
    const last = request.allBlocks.findLast(canHaveBreakpoint);
    // The automatic marker may fall on a block that has one already, and whether it counts then is not known.
    const sure = markers.length + (automaticMarker && !(last && hasBreakpoint(last)) ? 1 : 0);
    const all = [...markers, ...nested, ...(automaticMarker ? [automaticMarker] : [])];
    if (all.length <= MAX_BREAKPOINTS) return;

    const lastOfSection = new Map(all.map((marker) => [marker.path[0], marker]));
    const surplus = all
      .filter((marker) => lastOfSection.get(marker.path[0]) !== marker)
      .slice(0, all.length - MAX_BREAKPOINTS);
    yield {
      path: surplus[0]?.path ?? [],
      severity: sure > MAX_BREAKPOINTS ? "error" : "warning",
      values: { n: all.length },
      message: `The request has ${all.length} cache markers, and the limit is ${MAX_BREAKPOINTS}.`,
      matchesError: rejection !== undefined,
      fix: safe(
        `remove ${surplus.length} of the earlier ones`,
        surplus.map(({ path }) => remove(path)),
      ),
    };
  },
};
