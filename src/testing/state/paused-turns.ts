import type { Context } from "../../api/context.js";
import { stopKindOf } from "../../api/stop-reasons.js";
import type { ApiMessage } from "../../api/stream-events.js";
import { asArray, asObject, asString } from "../../json/value.js";
import { digest } from "../checks/signature.js";
import { BoundedMap } from "./bounded-map.js";

/** The replies that paused on text. Sent back as the last message, such a reply would otherwise look like a prefill. */
export class PausedTurns {
  readonly #lastTexts = new BoundedMap<string, true>({ entries: 1000 });

  note({ content, stop_reason }: ApiMessage): void {
    const text = lastTextOf(content);
    if (text && stopKindOf(stop_reason) === "continue") this.#lastTexts.set(digest(text), true);
  }

  /** What the rules need to know of the exchange before this request, if that was a pause. */
  before(body: unknown): Context["previous"] {
    const text = lastTextOf(asObject(asArray(asObject(body).messages).at(-1)).content);
    return text && this.#lastTexts.get(digest(text))
      ? { request: null, response: { stop_reason: "pause_turn" } }
      : undefined;
  }
}

const lastTextOf = (content: unknown): string | undefined =>
  asString(content) ?? asString(asObject(asArray(content).at(-1)).text);
