import { Rejection } from "../api/rejection.js";
import { toFinding } from "../engine/check.js";
import { type CheckOptions, type EngineOptions, validateOptions } from "../engine/options.js";
import { findAll } from "../engine/run-rules.js";
import { docsOf } from "../rules/docs.js";
import { byFragment } from "./by-fragment.js";
import { byWording } from "./by-wording.js";
import { byWords } from "./by-words.js";
import type { Candidate, Explanation } from "./explanation.js";
import { borneOut, byPlace, toolNamedBy } from "./locate.js";
import { tidyPaste } from "./paste.js";
import { topicsNamed } from "./topics.js";

export interface ExplainOptions extends Omit<CheckOptions, "refusal"> {
  /** The request that got the error. The other options are about it, as in `check`. */
  request?: unknown;
}

/**
 * Explains an error as it was pasted, a rule's id, or a few words of a symptom. The likeliest answer comes first, and
 * there is none for what it does not know. No part of `text` is repeated in the answer.
 */
export function explain(text: string, { request, ...options }: ExplainOptions = {}): Explanation[] {
  validateOptions(options);
  const rejection = new Rejection(tidyPaste(String(text)));
  const candidates = distinct(candidatesFor(rejection));
  return request === undefined ? candidates.map(toExplanation) : explainIn(request, options, rejection, candidates);
}

function candidatesFor(rejection: Rejection): Candidate[] {
  const searches = [
    () => topicsNamed(rejection.text).map((topic): Candidate => ({ topic, match: "id" })),
    () => byWording(rejection, false),
    () => byFragment(rejection),
    () => byWords(rejection.text),
  ];
  return searches.reduce<Candidate[]>((found, search) => (found.length > 0 ? found : search()), []);
}

function explainIn(request: unknown, options: EngineOptions, rejection: Rejection, likely: Candidate[]): Explanation[] {
  const findings = findAll(request, { ...options, refusal: rejection.text });
  const byText = borneOut(distinct([...likely, ...byWording(rejection, true)]), findings, rejection);
  const located = byText.length > 0 ? byText : borneOut(distinct(byPlace(findings, rejection)), findings, rejection);
  // A fault that merely shares the place does not outrank what the error's own words say.
  const unlocated = byText.length > 0 ? [] : likely.map((candidate) => ({ ...candidate, diagnoses: [] }));
  const tool = toolNamedBy(rejection, request);
  return [...unlocated, ...located].map((each) => ({
    ...toExplanation(each),
    ...(tool !== undefined && { tool }),
    findings: each.diagnoses.map((found) => ({ ...toFinding(found), ...(found.fix && { action: found.fix.title }) })),
  }));
}

function distinct(candidates: readonly Candidate[]): Candidate[] {
  const seen = new Set<string>();
  return candidates.filter(({ topic }) => !seen.has(topic.id) && seen.add(topic.id));
}

function toExplanation({ topic: { id, summary, why, hint, related }, match }: Candidate): Explanation {
  const docs = docsOf(id);
  const example = match === "id" ? docs?.example : undefined;
  return {
    rule: id,
    match,
    summary,
    why: docs?.why ?? why,
    hint,
    ...(related && { related: [...related] }),
    ...(example && { example: structuredClone(example) }),
  };
}
