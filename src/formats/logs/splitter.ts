/** Characters in one line of a recording, or one entry of a HAR file. */
export const MAX_RECORD_LENGTH = 64 * 2 ** 20;

/** One record of a log, numbered from 1: its text, or why there is none. */
export type Piece = { number: number; text: string } | { number: number; fault: string };

/** Cuts text that comes in chunks into records. */
export interface Splitter {
  write(chunk: string): Iterable<Piece>;
  end(): Iterable<Piece>;
}

/** The record that is being read. Past the bound it is only measured. */
export class PendingRecord {
  #text = "";
  #length = 0;
  #count = 0;

  add(part: string): void {
    this.#length += part.length;
    this.#text = this.#length > MAX_RECORD_LENGTH ? "" : this.#text + part;
  }

  take(): Piece {
    const [number, text, length] = [++this.#count, this.#text, this.#length];
    this.#text = "";
    this.#length = 0;
    return length === text.length ? { number, text } : { number, fault: `over ${MAX_RECORD_LENGTH / 2 ** 20} MB` };
  }
}

export class LineSplitter implements Splitter {
  readonly #line = new PendingRecord();

  *write(chunk: string): Iterable<Piece> {
    let start = 0;
    for (let end = chunk.indexOf("\n"); end >= 0; end = chunk.indexOf("\n", start)) {
      this.#line.add(chunk.slice(start, end));
      yield this.#line.take();
      start = end + 1;
    }
    this.#line.add(chunk.slice(start));
  }

  end(): Iterable<Piece> {
    return [this.#line.take()];
  }
}
