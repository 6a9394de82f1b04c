import { isThinking } from "../api/blocks.js";
import { MAX_MESSAGES } from "../api/limits.js";
import type { EngineOptions } from "../engine/options.js";
import { runRepair } from "../engine/run-repair.js";
import type { RuleFinding } from "../engine/run-rules.js";
import { asArray, asObject, isEqual, isSet, type JsonObject } from "../json/value.js";
import { isForced } from "../request/choice.js";

// A host that parses each message once hands over the same objects with every request of a conversation. A round of
// plain messages that has passed can be at fault later only under other settings, or beside new blocks that are not
// plain. So a request is first checked without such rounds, and whole only if something is found.

/** For each plain message that has passed, all but the messages of the request that it passed in. */
const passedUnder = new WeakMap<object, Settings>();

type Settings = readonly [fields: JsonObject, options: EngineOptions];

const PLAIN_TYPES: readonly unknown[] = ["text", "image", "tool_use", "tool_result"];

/** Whether `test` holds for the blocks of a message, and for those inside its results. */
function everyBlock(owner: unknown, test: (block: JsonObject) => boolean): boolean {
  return asArray(asObject(owner).content).every((block) => test(asObject(block)) && everyBlock(block, test));
}

/** It neither reaches into another round nor changes how one is read. */
function isPlainBlock({ type, caller, status }: JsonObject): boolean {
  const isDirect = !isSet(caller) || asObject(caller).type === "direct";
  return isThinking(type) || (PLAIN_TYPES.includes(type) && isDirect && !isSet(status));
}

const roleOf = (message: unknown): unknown => asObject(message).role;
const isPlain = (message: unknown): boolean => roleOf(message) !== "system" && everyBlock(message, isPlainBlock);

/** One request of a conversation whose messages are shared with the earlier ones, and never modified. */
export class Abridgement {
  readonly #messages: readonly object[];
  readonly #settings: Settings;
  readonly #lastPassed: number;

  constructor({ messages, ...fields }: JsonObject, options: EngineOptions) {
    this.#messages = asArray(messages) as object[];
    this.#lastPassed = this.#messages.findLastIndex((message) => passedUnder.has(message));
    const earlier = passedUnder.get(this.#messages[this.#lastPassed] as object);
    this.#settings = earlier && isEqual(earlier, [fields, options]) ? earlier : [fields, options];
  }

  /** Whether the request is sure to need nothing. `false` says only that it has to be checked whole. */
  passes(): boolean {
    const [fields, options] = this.#settings;
    // Regrading can make an error of what rounds have against each other, such as a reused id.
    const isRegraded = options.apply?.length || Object.values(options.rules ?? {}).includes("error");
    if (isRegraded || isForced(asObject(fields.tool_choice)) || this.#messages.length > MAX_MESSAGES) return false;
    if (!this.#messages.slice(this.#lastPassed + 1).every(isPlain)) return false;

    const messages = this.#messages.filter(
      (_, index) => !this.#opensPassedRound(index) && !this.#opensPassedRound(index - 1),
    );
    return messages.length < this.#messages.length && this.note(runRepair({ ...fields, messages }, options));
  }

  /** Remembers the messages as passed, if the check of them found nothing. Says whether it did. */
  note({ fixed, remaining }: Record<"fixed" | "remaining", readonly RuleFinding[]>): boolean {
    const isGrave = ({ severity, path }: RuleFinding): boolean => severity === "error" || path[0] === "messages";
    if (fixed.length > 0 || remaining.some(isGrave)) return false;
    for (const message of this.#messages) {
      if (passedUnder.get(message) === this.#settings || !isPlain(message)) continue;
      // Cache markers are counted over the whole request.
      if (everyBlock(message, ({ cache_control }) => !isSet(cache_control))) passedUnder.set(message, this.#settings);
    }
    return true;
  }

  #opensPassedRound(index: number): boolean {
    return (
      this.#hasPassed(index, "assistant") &&
      this.#hasPassed(index + 1, "user") &&
      this.#hasPassed(index + 2, "assistant") &&
      roleOf(this.#messages[index - 1]) === "user"
    );
  }

  #hasPassed(index: number, role: string): boolean {
    const message = this.#messages[index] as object;
    return roleOf(message) === role && passedUnder.get(message) === this.#settings;
  }
}
