import { addToPatch, emptyPatch, type Patch, traceBack } from "../json/patch.js";
import { patchValue } from "../json/patch-value.js";
import { isEqual, type Path } from "../json/value.js";
import type { Fix } from "../rules/rule.js";
import { isApplied } from "./fix-policy.js";
import type { EngineOptions } from "./options.js";
import { findAll, inPromptOrder, type RuleFinding, runRules } from "./run-rules.js";

/** A pass applies one rule everywhere, so their number follows the kinds of fault in a request, not its size. */
export const MAX_PASSES = 200;

/** `clean`: no error is left. `partial`: some are. `cycle` and `limit`: it did not settle, and nothing was changed. */
export type Outcome = "clean" | "partial" | "cycle" | "limit";

export type FixableFinding = RuleFinding & { fix: Fix };

export interface RepairResult {
  request: unknown;
  outcome: Outcome;
  /** What was fixed, with paths into the request as it was given. */
  fixed: FixableFinding[];
  /** What is left, with paths into `request`. */
  remaining: RuleFinding[];
  /** Applied one after the other to the request as it was given, or to its JSON text, they give `request`. */
  patches: Patch[];
  /** Where a place in `request` was in the request as it was given. */
  originOf(path: Path): Path;
  /** The ids of the rules that kept changing the request, where it did not settle. */
  unsettled: string[];
}

interface Pass {
  before: unknown;
  patch: Patch;
  fixed: FixableFinding[];
}

/**
 * Applies the first rule that has something to mend, then starts over. Fixes of two rules thus never meet, and the
 * start of a history goes through the same steps whatever follows it, which keeps its repair stable.
 */
export function runRepair(original: unknown, options: EngineOptions): RepairResult {
  const passes: Pass[] = [];
  let request = original;

  let pass = nextPass(request, options);
  for (; "patch" in pass; pass = nextPass(request, options)) {
    passes.push(pass);
    request = patchValue(request, pass.patch);
    const cycleStart = passes.findIndex(({ before }) => isEqual(before, request));
    if (cycleStart >= 0) return givenUp("cycle", original, passes.slice(cycleStart), options);
    if (passes.length > MAX_PASSES) return givenUp("limit", original, passes.slice(MAX_PASSES / 2), options);
  }

  const { remaining } = pass;
  const outcome = remaining.some(({ severity }) => severity === "error") ? "partial" : "clean";
  const patches = passes.map(({ patch }) => patch);
  return { request, outcome, ...traced(passes), remaining, patches, unsettled: [] };
}

function nextPass(request: unknown, options: EngineOptions): Pass | { remaining: RuleFinding[] } {
  const unmended: RuleFinding[][] = [];
  for (const findings of runRules(request, options)) {
    const patch = emptyPatch();
    const added = new Map<Fix["edits"], boolean>();
    // A fix that collides with an earlier one waits for the next pass.
    const fixed = findings
      .filter((finding): finding is FixableFinding => isApplied(finding, options))
      .filter(({ fix: { edits } }) => {
        if (!added.has(edits)) added.set(edits, addToPatch(patch, edits));
        return added.get(edits);
      });
    if (fixed.length > 0) return { before: request, patch, fixed };
    unmended.push(findings);
  }
  return { remaining: inPromptOrder(unmended.flat()) };
}

function traced(passes: readonly Pass[]): Pick<RepairResult, "fixed" | "originOf"> {
  const tracers = passes.map(({ before, patch }) => traceBack(before, patch));
  const originAfter = (count: number, path: Path): Path =>
    tracers.slice(0, count).reduceRight<Path>((later, trace) => trace(later), path);
  return {
    fixed: passes.flatMap(({ fixed }, index) =>
      fixed.map((each) => ({ ...each, path: originAfter(index, each.path) })),
    ),
    originOf: (path) => originAfter(passes.length, path),
  };
}

/** What keeps a request from being accepted: its errors, or else the refusal that it got and that nothing has answered. */
export function obstaclesIn({ fixed, remaining }: Pick<RepairResult, "fixed" | "remaining">): RuleFinding[] {
  const isAnswered = fixed.some(({ confirmed }) => confirmed);
  return remaining.filter(({ severity, confirmed }) => severity === "error" || (confirmed && !isAnswered));
}

function givenUp(outcome: Outcome, request: unknown, passes: readonly Pass[], options: EngineOptions): RepairResult {
  const unsettled = [...new Set(passes.flatMap(({ fixed }) => fixed.map(({ rule }) => rule.id)))];
  return {
    request,
    outcome,
    fixed: [],
    remaining: findAll(request, options),
    patches: [],
    originOf: (path) => path,
    unsettled,
  };
}
