import type { CheckOptions, EngineOptions } from "../engine/options.js";
import { isObject } from "../json/value.js";
import { converse, isConverse } from "./converse/format.js";
import { declining, findUnsupportedFormat } from "./unsupported.js";

/** The engine options that make the rules read an input in its format. They are empty for a Messages request. */
export type FormatOptions = Pick<EngineOptions, "adapter" | "part">;

export function detectFormat(input: unknown, options: CheckOptions): FormatOptions {
  const unsupported = findUnsupportedFormat(input);
  if (unsupported) return { adapter: declining(unsupported) };
  if (isObject(input) && isConverse(input, options)) return { adapter: converse };
  return {};
}
