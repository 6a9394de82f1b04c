import { isBlank, signatureOf } from "../api/blocks.js";
import type { JsonObject } from "../json/value.js";
import type { IndexedRequest } from "../request/indexed-request.js";
import { normalize } from "./normalize.js";

const essence = (value: unknown, key?: string): unknown => normalize(value, { lenient: true }, key);

/** Digests of what a thinking block is bound to, at one place in a conversation. It moves on block by block. */
export class BoundPrefix {
  readonly system: string;
  readonly tools: string;
  history = "";
  /** The last thinking block that the model saw. */
  follows: string | null = null;

  /** A deferred tool counts from the block that loads it. */
  readonly #loadedBy = new Map<JsonObject, unknown[]>();

  constructor(
    request: IndexedRequest,
    private readonly digest: (...values: unknown[]) => string,
  ) {
    this.system = this.digest(essence(request.body.system ?? [], "system"));
    const loaded = request.tools.filter(({ deferred }) => !deferred);
    this.tools = this.digest(loaded.map(({ value }) => this.digest(essence(value))).sort());
    for (const { name, holder } of request.references) {
      const earlier = this.#loadedBy.get(holder.value) ?? [];
      this.#loadedBy.set(holder.value, [...earlier, essence(request.tool(name)?.value)]);
    }
  }

  passBlock(role: string, block: JsonObject): void {
    if (isBlank(block.text)) return;
    // What a compaction has summed up no longer counts.
    if (block.type === "compaction" && block.content) [this.history, this.follows] = ["", null];
    this.history = this.digest(this.history, role, essence(block), this.#loadedBy.get(block));
  }

  passThinking(block: JsonObject): void {
    this.follows = this.digest(signatureOf(block));
  }
}
