import { encodeEvent, jsonOf, type StreamEvent } from "../../api/stream-sse.js";
import { addUsage } from "../../api/usage.js";
import { JsonDocument } from "../../json/document.js";
import { literal, set } from "../../json/edit.js";
import { JsonSource } from "../../json/source.js";
import { asObject, asString, asText, isObject, isSet, type JsonObject, parseEmbedded } from "../../json/value.js";
import { blockPathsIn, type Rewrite, withNamesRestored } from "./rewrite-message.js";

/** A call whose keys were renamed. They can be restored only once its input is whole. */
interface HeldInput {
  block: JsonObject;
  json: string;
}

/** Rewrites a stream event by event. An event that needs no change keeps its text. */
export class StreamRewriter {
  /** Each block's index for the application, or `undefined` where it is hidden. */
  readonly #indices = new Map<unknown, number | undefined>();
  readonly #inputs = new Map<unknown, HeldInput>();
  #hidden = 0;

  constructor(readonly rewrite: Rewrite) {}

  /** The frames that go out for an event. */
  frames(event: StreamEvent): string {
    if (event.type === "content_block_start") this.#start(event);
    if (!this.#indices.has(event.index)) return frameOf(this.#changed(event));
    const index = this.#indices.get(event.index);
    if (index === undefined) return "";

    const held = this.#inputs.get(event.index);
    const piece = asString(asObject(event.delta).partial_json);
    if (held && piece !== undefined) {
      held.json += piece;
      // An empty piece in its place keeps the connection from falling silent.
      return inputFrame(index, "");
    }
    const input = held && event.type === "content_block_stop" ? inputFrame(index, this.#restored(held)) : "";
    return input + frameOf(this.#changed(event).edited(index === event.index ? [] : [set(["index"], index)]));
  }

  #start({ index, content_block }: StreamEvent): void {
    const { shows, undos } = this.rewrite;
    const block = asObject(content_block);
    const isShown = shows?.(block) ?? true;
    this.#indices.set(index, isShown ? Number(index) - this.#hidden : undefined);
    if (!isShown) this.#hidden++;
    // Behind a later renaming, an earlier one knows the tool by another name.
    const mayHaveNewKeys = undos.length > 1 || undos[0]?.renamesKeysOf(asText(block.name));
    if (block.type === "tool_use" && mayHaveNewKeys) this.#inputs.set(index, { block, json: "" });
  }

  #changed(event: StreamEvent): JsonDocument<StreamEvent> {
    const { undos, spent } = this.rewrite;
    const document = new JsonDocument(event, () => jsonOf(event));
    if (event.type === "content_block_start") return withNamesRestored(document, [["content_block"]], undos);
    if (event.type === "message_start") {
      const restored = withNamesRestored(document, blockPathsIn(document, ["message", "content"]), undos);
      // Some clients add up the output tokens of the first and the last event.
      const usage = spent && addUsage({ ...spent, output_tokens: 0 }, asObject(event.message).usage);
      return restored.edited(usage ? [set(["message", "usage"], usage)] : []);
    }
    if (event.type !== "message_delta" || !spent) return document;
    // A count that is left out here stands as it was at the start, which has the sum already.
    const repeated = Object.entries(spent).filter(([count]) => isSet(asObject(event.usage)[count]));
    return document.edited([set(["usage"], addUsage(Object.fromEntries(repeated), event.usage))]);
  }

  #restored({ block, json }: HeldInput): string {
    if (!isObject(parseEmbedded(json))) return json;
    const call = new JsonDocument(block, JSON.stringify(block)).edited([set(["input"], literal(json))]);
    const source = new JsonSource(withNamesRestored(call, [[]], this.rewrite.undos).text);
    return source.slice(source.nearest(["input"]));
  }
}

const frameOf = ({ value, text }: JsonDocument<StreamEvent>): string => encodeEvent(value, text);

const inputFrame = (index: number, partial_json: string): string =>
  encodeEvent({ type: "content_block_delta", index, delta: { type: "input_json_delta", partial_json } });
