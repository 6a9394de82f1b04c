const MARK = "01Mock";

/** Ids in the API's form. They count up, so that a test gets the same ones in every run. */
export class Ids {
  readonly #counts = new Map<string, number>();

  next(prefix: "msg" | "msgbatch" | "req" | "toolu" | "srvtoolu" | "mcptoolu"): string {
    const count = (this.#counts.get(prefix) ?? 0) + 1;
    this.#counts.set(prefix, count);
    return `${prefix}_${MARK}${String(count).padStart(18, "0")}`;
  }
}

export const isOwnId = (id: unknown): boolean => typeof id === "string" && id.includes(`_${MARK}`);
