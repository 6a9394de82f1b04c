import { type Rejection, THINKING_BOUND, THINKING_MODIFIED } from "../../api/rejection.js";
import { asArray, valueAt } from "../../json/value.js";
import { refusedBlock } from "../../rules/thinking/refused-block.js";
import { type RepairState, withRemedy } from "../request/repair-state.js";

const PROMPT: readonly unknown[] = ["tools", "system", "messages"];

/** Answers the refusals that one call meets with remedies, the mildest first. */
export class Recovery {
  #hasGuessed = false;
  /** What to send if the guess that is under way meets the same kind of refusal. */
  #ifGuessFails: RepairState | undefined;

  /** Its `document` is the same one, where nothing helps. What the refusal confirms is then in `remaining`. */
  answer(draft: RepairState, rejection: Rejection): RepairState {
    const ifGuessFails = this.#ifGuessFails;
    this.#ifGuessFails = undefined;
    const answered = withRemedy(draft, { refusal: rejection.text });
    if (answered.document !== draft.document) return withRepeatsTrusted(draft, answered);

    const mayBeAnEdit = rejection.matches(THINKING_BOUND) || rejection.matches(THINKING_MODIFIED);
    if (ifGuessFails && mayBeAnEdit) return ifGuessFails;
    const lastResort = withoutRefusedThinking(answered, rejection);
    if (!lastResort) return answered;

    const guess = mayBeAnEdit && !this.#hasGuessed ? withDoubtsMended(answered) : draft;
    if (guess.document === draft.document) return lastResort;
    this.#hasGuessed = true;
    this.#ifGuessFails = lastResort;
    return guess;
  }
}

/** The API names one fault at a time. A kind that it has refused twice is mended everywhere, or resends would run out. */
function withRepeatsTrusted(before: RepairState, after: RepairState): RepairState {
  const earlier = new Set(before.fixed.filter(({ confirmed }) => confirmed).map(({ rule }) => rule));
  const repeats = after.fixed.slice(before.fixed.length).filter(({ rule }) => earlier.has(rule) && !rule.general);
  return repeats.length > 0 ? withRemedy(after, { trust: [...new Set(repeats.map(({ rule }) => rule.id))] }) : after;
}

/** The thinking may have been made on a history that was mended after a refusal, which the application never saw. */
function withDoubtsMended(draft: RepairState): RepairState {
  const doubts = draft.remaining.filter(
    ({ severity, fix, path }) => severity === "warning" && fix?.safety === "safe" && PROMPT.includes(path[0]),
  );
  return doubts.length > 0 ? withRemedy(draft, { trust: [...new Set(doubts.map(({ rule }) => rule.id))] }) : draft;
}

function withoutRefusedThinking(answered: RepairState, rejection: Rejection): RepairState | undefined {
  const { value } = answered.document;
  const isBound = rejection.matches(THINKING_BOUND);
  // The application has asked for this very error.
  if (isBound && valueAt(value, ["thinking", "block_binding", "prefix_mismatch_behavior"]) === "error")
    return undefined;

  // Where the refusal's index leads to no thinking, one without an index blames all of it.
  const first = refusedIn(answered) ?? (isBound && refusedIn(withRemedy(answered, { refusal: THINKING_BOUND })));
  if (!first) return undefined;
  return withRemedy(answered, { dropThinking: { from: Number(first.path[1]), until: asArray(value.messages).length } });
}

const refusedIn = ({ remaining }: RepairState): RepairState["remaining"][number] | undefined =>
  remaining.find(({ rule }) => rule === refusedBlock);
