import type { Finding } from "../engine/check.js";
import type { Change } from "../engine/repair.js";

/** Why an attempt at a forced call does not count. */
export type Miss = "no-call" | "invalid-input" | "schema-enforcement";

/** What a model or a platform turned out not to take. */
export type UnsupportedFeature =
  "forced-calls" | "forced-calls-while-thinking" | "strict" | "added-strict" | "system-messages";

/** Paths are in the indices of the request as the application wrote it. */
export type TransportEvent =
  /** A fault that was left as it is. */
  | ({ type: "found" } & Finding)
  /** A fix, before sending or after a refusal. */
  | ({ type: "repaired" } & Change)
  /** Thinking that the API refused was left out. The application's history still holds it. */
  | ({ type: "recovered" } & Change)
  /** A forced call went out as `auto`, to be verified. */
  | { type: "emulated"; cause: "forced-call"; message: string }
  /** The API refused the request with this status, and a changed one follows. */
  | { type: "resent"; cause: `${number}`; message: string }
  | { type: "learned"; cause: UnsupportedFeature; message: string }
  /** An attempt at a forced call was discarded. After `failed`, the application gets an error. */
  | { type: "retried" | "failed"; cause: Miss; message: string; attempt: number; response: unknown }
  /** toolmend stood aside. */
  | { type: "bypassed"; cause: "signed-body" | "own-failure"; message: string; error?: unknown };

export const causeOf = (event: TransportEvent): string => ("rule" in event ? event.rule : event.cause);
