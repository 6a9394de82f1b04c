import type { EngineOptions } from "../../engine/options.js";
import { type FixableFinding, runRepair } from "../../engine/run-repair.js";
import type { RuleFinding } from "../../engine/run-rules.js";
import { RENAMING_RULES, type Undo, undoRenames } from "../../engine/undo-renames.js";
import { removeBlocks } from "../../fixes/content-edits.js";
import type { JsonDocument } from "../../json/document.js";
import { type Patch, patchOf, traceBack } from "../../json/patch.js";
import { isSet, type Path } from "../../json/value.js";
import { IndexedRequest } from "../../request/indexed-request.js";
import { safe } from "../../rules/rule.js";
import { refusedBlock } from "../../rules/thinking/refused-block.js";
import { forcedUnsupported } from "../../rules/tool-choice/forced-unsupported.js";
import { forcedWithThinking } from "../../rules/tool-choice/forced-with-thinking.js";
import { notDirect } from "../../rules/tool-choice/not-direct.js";
import type { RuleOptions } from "../options.js";
import type { ApiCall } from "./api-call.js";

/** A step beyond the sure fixes. It is data, so that it can be taken again when the conversation comes back. */
export interface Remedy {
  /** Unlocks the fixes that match it. */
  refusal?: string;
  /** Rules whose doubtful faults are taken to be sure. */
  trust?: readonly string[];
  /** Rules whose fixes are applied even where they are unsafe. */
  apply?: readonly string[];
  /** The messages whose thinking is left out. Thinking that came later was made without it, and stays. */
  dropThinking?: { from: number; until: number };
}

/** The first three would add an instruction that nothing verifies and the next request lacks. The last one must wait. */
const WITHHELD = [forcedUnsupported, forcedWithThinking, notDirect, refusedBlock].map(({ id }) => id);

export function engineOptionsOf(call: ApiCall, { rules, models, unsafe, apply, platform }: RuleOptions): EngineOptions {
  // A thread's later requests have no tools to tell the old names by.
  const canUndoRenames = !isSet(call.body.thread) && !call.hasOpaqueResponse;
  return {
    ...call.context,
    // Where the application sends none, they may be left to a later middleware or a gateway.
    betas: call.context.betas?.length ? call.context.betas : undefined,
    platform: platform ?? call.context.platform,
    rules,
    models,
    unsafe,
    apply,
    skipAdvice: true,
    withhold: canUndoRenames ? WITHHELD : [...WITHHELD, ...RENAMING_RULES],
  };
}

/** A request as far as it has been mended, and how it got there. */
export interface RepairState {
  readonly document: JsonDocument;
  readonly options: EngineOptions;
  /** With paths into the application's request. */
  readonly fixed: readonly FixableFinding[];
  /** With paths into `document`. */
  readonly remaining: readonly RuleFinding[];
  readonly remedies: readonly Remedy[];
  /** To be applied to a response's calls in this order. */
  readonly undos: readonly Undo[];
  /** Where a place in `document` is in the application's request. */
  originOf(path: Path): Path;
}

export function firstDraft(document: JsonDocument, options: EngineOptions): RepairState {
  const given: RepairState = {
    document,
    options,
    fixed: [],
    remaining: [],
    remedies: [],
    undos: [],
    originOf: (path) => path,
  };
  return mendDraft(given, options);
}

/** Its `document` is the same one, where the remedy changes nothing. */
export function withRemedy(draft: RepairState, remedy: Remedy): RepairState {
  const { options } = draft;
  const { refusal, trust = [], apply = [], dropThinking } = remedy;
  const next = mendDraft(dropThinking ? withoutThinking(draft, dropThinking) : draft, {
    ...options,
    refusal,
    rules: { ...options.rules, ...Object.fromEntries(trust.map((id) => [id, "error"] as const)) },
    apply: [...(options.apply ?? []), ...apply],
  });
  return next.document === draft.document ? next : { ...next, remedies: [...draft.remedies, remedy] };
}

function mendDraft(draft: RepairState, options: EngineOptions): RepairState {
  const mending = runRepair(draft.document.value, options);
  const undo = undoRenames(mending);
  return {
    ...patched(draft, mending.patches, mending.fixed),
    remaining: mending.remaining,
    undos: undo ? [undo, ...draft.undos] : draft.undos,
  };
}

function withoutThinking(draft: RepairState, { from, until }: NonNullable<Remedy["dropThinking"]>): RepairState {
  const { thinkingBlocks } = new IndexedRequest(draft.document.value, draft.options);
  const blocks = thinkingBlocks.filter(({ message }) => message.index >= from && message.index < until);
  if (!blocks[0]) return draft;
  const fix = safe(`leave out ${blocks.length} of ${thinkingBlocks.length} thinking blocks`, removeBlocks(blocks));
  const { severity, hint } = refusedBlock;
  const message = "The API refused this thinking.";
  const change = { rule: refusedBlock, severity, path: blocks[0].path, message, hint, fix, confirmed: true };
  return patched(draft, [patchOf(fix.edits)], [change]);
}

function patched(draft: RepairState, patches: readonly Patch[], changes: readonly FixableFinding[]): RepairState {
  let { document, originOf } = draft;
  for (const patch of patches) {
    const [earlier, trace] = [originOf, traceBack(document.value, patch)];
    originOf = (path) => earlier(trace(path));
    document = document.patched(patch);
  }
  const fixed = [...draft.fixed, ...changes.map((change) => ({ ...change, path: draft.originOf(change.path) }))];
  return { ...draft, document, originOf, fixed };
}
