/** A 53-bit hash of JSON values, blind to cache markers since they move from request to request. Not for security. */
export function fingerprint(...values: unknown[]): number {
  const hash = new Hash();
  hash.add(values);
  return hash.value;
}

class Hash {
  #low = 0x811c9dc5 | 0;
  #high = 0x9e3779b9 | 0;

  get value(): number {
    return (this.#high >>> 11) * 2 ** 32 + (this.#low >>> 0);
  }

  add(value: unknown): void {
    if (typeof value !== "object" || value === null) {
      this.#addText(String(value));
      return;
    }
    if (Array.isArray(value)) for (const item of value) this.add(item);
    else {
      for (const [key, field] of Object.entries(value)) {
        if (key === "cache_control") continue;
        this.#addText(key);
        this.add(field);
      }
    }
    this.#addText("]");
  }

  #addText(text: string): void {
    let low = this.#low ^ text.length;
    let high = this.#high;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      low = Math.imul(low ^ code, 0x01000193);
      high = Math.imul(high ^ code, 0x85ebca6b) ^ (high >>> 15);
    }
    this.#low = low;
    this.#high = high;
  }
}
