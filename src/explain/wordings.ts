import type { Wording } from "../api/rejection.js";
import { RULES } from "../rules/index.js";
import { API_ERRORS } from "./api-errors.js";
import type { Topic } from "./explanation.js";
import { PARAPHRASES } from "./paraphrases.js";
import { TOPICS } from "./topics.js";

export interface Worded {
  topic: Topic;
  wording: Wording;
}

/** Where rules share a wording, these come first. The order follows how often each cause is reported. */
const LIKELIEST = [
  "messages/prefill",
  "pairing/missing-result",
  "pairing/misplaced-result",
  "pairing/content-after-call",
  "pairing/split-results",
  "shape/missing-field",
];

const likelihoodOf = ({ id }: Topic): number => (LIKELIEST.includes(id) ? LIKELIEST.indexOf(id) : LIKELIEST.length);

/** Every wording that is known, the likelier cause first. A rule lists its usual wording before its rarer ones. */
export const WORDINGS: readonly Worded[] = [
  ...[...RULES, ...API_ERRORS]
    .flatMap((topic) => topic.wording.map((wording, rank) => ({ topic, wording, rank })))
    .sort((first, second) => likelihoodOf(first.topic) - likelihoodOf(second.topic) || first.rank - second.rank),
  ...PARAPHRASES.flatMap(([wording, ...ids]) =>
    ids.flatMap((id) => TOPICS.get(id) ?? []).map((topic) => ({ topic, wording })),
  ),
];
