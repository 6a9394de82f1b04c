/** Where a text lies, counted in all the bytes that were ever written. */
export interface RingSlice {
  start: number;
  length: number;
}

/**
 * The latest texts, in one buffer that is written over and over. As strings on the heap they would take several
 * times their size, since the collector lets garbage grow in proportion to what is alive.
 */
export class RingBuffer {
  readonly #buffer: Buffer;
  #written = 0;

  constructor(size: number) {
    this.#buffer = Buffer.alloc(size);
  }

  keep(text: string): RingSlice | undefined {
    const [size, length] = [this.#buffer.length, Buffer.byteLength(text)];
    if (length > size) return undefined;
    const room = size - (this.#written % size);
    const start = length > room ? this.#written + room : this.#written;
    this.#buffer.write(text, start % size);
    this.#written = start + length;
    return { start, length };
  }

  /** `undefined` once it has been written over. */
  recall({ start, length }: RingSlice): string | undefined {
    const size = this.#buffer.length;
    return this.#written - start > size
      ? undefined
      : this.#buffer.toString("utf8", start % size, (start % size) + length);
  }
}
