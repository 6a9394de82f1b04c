import { PendingRecord, type Piece, type Splitter } from "./splitter.js";

/** How deep the keys of `log` lie, and the members of its lists. */
const LOG_DEPTH = 2;
const LIST_DEPTH = 3;

/**
 * Finds the members of `log.entries` by their brackets alone. A streaming JSON parser would build every entry, a
 * video as well, and could not go on after a broken one.
 */
export class HarSplitter implements Splitter {
  readonly #entry = new PendingRecord();
  #depth = 0;
  #inString = false;
  #escaped = false;
  #lastKey = "";

  *write(chunk: string): Iterable<Piece> {
    let start = 0;
    for (let index = 0; index < chunk.length; index++) {
      const character = chunk[index];
      if (this.#inString) {
        index = this.#skipString(chunk, index);
      } else if (character === '"') {
        this.#inString = true;
        if (this.#depth === LOG_DEPTH) this.#lastKey = "";
      } else if (character === "{" || character === "[") {
        if (!this.#inEntry) start = index;
        this.#depth++;
      } else if (character === "}" || character === "]") {
        const wasInEntry = this.#inEntry;
        this.#depth--;
        if (!wasInEntry || this.#inEntry) continue;
        this.#entry.add(chunk.slice(start, index + 1));
        yield this.#entry.take();
      }
    }
    if (this.#inEntry) this.#entry.add(chunk.slice(start));
  }

  end(): Iterable<Piece> {
    return this.#depth > 0 ? [{ number: this.#entry.take().number, fault: "the file is cut off here" }] : [];
  }

  get #inEntry(): boolean {
    return this.#depth > LIST_DEPTH && this.#lastKey === "entries";
  }

  /** The index of the closing quote, or the end of the chunk. */
  #skipString(chunk: string, start: number): number {
    let index = this.#escaped ? start + 1 : start;
    while (index < chunk.length && chunk[index] !== '"') index += chunk[index] === "\\" ? 2 : 1;
    this.#escaped = index > chunk.length;
    this.#inString = index >= chunk.length;
    if (this.#depth === LOG_DEPTH) this.#lastKey = (this.#lastKey + chunk.slice(start, index)).slice(0, 16);
    return index;
  }
}
