/** A map that drops its oldest entries when they are too many or too large, so that a server can be left running. */
export class BoundedMap<Key, Value> {
  readonly #entries = new Map<Key, { value: Value; size: number }>();
  #size = 0;

  constructor(readonly limits = { entries: 1000, size: 32 * 2 ** 20 }) {}

  get(key: Key): Value | undefined {
    return this.#entries.get(key)?.value;
  }

  values(): Value[] {
    return Array.from(this.#entries.values(), ({ value }) => value);
  }

  /** The newest entry is kept, however large it is. */
  set(key: Key, value: Value, size = 0): void {
    this.delete(key);
    this.#entries.set(key, { value, size });
    this.#size += size;
    for (const oldest of this.#entries.keys()) {
      if (oldest === key || (this.#entries.size <= this.limits.entries && this.#size <= this.limits.size)) break;
      this.delete(oldest);
    }
  }

  delete(key: Key): void {
    this.#size -= this.#entries.get(key)?.size ?? 0;
    this.#entries.delete(key);
  }
}
