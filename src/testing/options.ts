import type { CheckOptions } from "../engine/options.js";

export interface MockOptions extends Pick<CheckOptions, "rules" | "models"> {
  /** Also rejects what the API may reject: warnings, unknown models, and thinking blocks that were signed elsewhere. */
  refuseDoubtful?: boolean;
  /** The clock by which cache entries and threads expire, in milliseconds. */
  now?: () => number;
}
