const MARK = "01Mock";

/** Makes ids in the API's format. They count up, so that a test gets the same ids in every run. */
export class Ids {
  readonly #counts = new Map<string, number>();

  /** `taken` holds the ids that are already in the conversation, for example from an earlier run. */
  next(prefix: "msg" | "msgbatch" | "req" | "toolu" | "srvtoolu" | "mcptoolu", taken?: ReadonlySet<unknown>): string {
    for (;;) {
      const count = (this.#counts.get(prefix) ?? 0) + 1;
      this.#counts.set(prefix, count);
      const id = `${prefix}_${MARK}${String(count).padStart(18, "0")}`;
      if (!taken?.has(id)) return id;
    }
  }
}

export const isOwnId = (id: unknown): boolean => typeof id === "string" && id.includes(`_${MARK}`);
