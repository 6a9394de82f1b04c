export const MAX_MESSAGES = 100_000;
export const MAX_BREAKPOINTS = 4;
export const MIN_THINKING_BUDGET = 1024;

/** The parameters that every request of a thread must repeat unchanged. */
export const THREAD_FIXED_FIELDS = [
  "model",
  "tool_choice",
  "thinking",
  "context_management",
  "output_config",
  "cache_control",
];

export const VERSION_2023 = "2023-06-01";
/** From this `anthropic-version` on, sampling parameters are gone and citations are stricter. */
export const VERSION_2026 = "2026-10-21";

export const SAMPLING_PARAMETERS = ["temperature", "top_p", "top_k"] as const;
/** The values that pass on a model that takes no others. */
export const SAMPLING_DEFAULTS: Readonly<Record<string, number>> = { temperature: 1, top_p: 0.99 };
/** On such a model, sources disagree about a `top_p` above its default. */
export const isDisputedTopP = (value: unknown): boolean => typeof value === "number" && value > 0.99 && value <= 1;
/** What some clients send for a sampling parameter that is not set. */
export const SAMPLING_UNSET = -1;

/** For the `name` of a call in the history, which need not be a declared tool's. */
export const LONGEST_CALL_NAME = 200;
