import { patchOf } from "../../json/patch.js";
import { formatPath } from "../../json/value.js";
import { IndexedRequest } from "../../request/indexed-request.js";
import type { ForcedCut } from "../../trim/cut.js";
import { planTrim } from "../../trim/plan.js";
import type { TrimOptions } from "../../trim/trim.js";
import { patched, type RepairState, repaired } from "./repair-state.js";

/** Applies the option `trim`, except to Converse. `forced` is the cut that a "prompt is too long" error called for. */
export function trimHistory(state: RepairState, options: TrimOptions | undefined, forced?: ForcedCut): RepairState {
  if (!options || state.options.adapter) return state;
  const plan = planTrim(new IndexedRequest(state.body.value, state.options), options.maxTokens, forced);
  const changes = plan.changes.map((change) => {
    const path = change.path.split(".").map((key) => (/^\d+$/.test(key) ? Number(key) : key));
    return { ...change, path: formatPath(state.originOf(path)) };
  });
  const trimmed = plan.edits.length > 0 ? repaired(patched(state, [patchOf(plan.edits)])) : state;
  return { ...trimmed, trim: { ...plan, changes } };
}
