import { isBlank, isThinking, textBlock } from "../api/blocks.js";
import { copyOf, type Edit, set } from "../json/edit.js";
import { isObject, type Path } from "../json/value.js";
import type { Block, Located } from "./messages.js";

export interface CacheBreakpoint {
  /** The path of the `cache_control` field. */
  path: Path;
  ttl: unknown;
}

export const hasBreakpoint = ({ value }: Located): boolean => isObject(value.cache_control);

export function breakpointOn({ value, path }: Located): CacheBreakpoint | undefined {
  if (!isObject(value.cache_control)) return undefined;
  return { path: [...path, "cache_control"], ttl: value.cache_control.ttl ?? "5m" };
}

export function canHaveBreakpoint({ type, value, message }: Block): boolean {
  const unmarkable = isThinking(type) || type === "fallback" || type === "mcp_tool_listing" || isBlank(value.text);
  return !unmarkable && message.value.clear_at !== "next_user_message";
}

export function addBreakpoint(block: Block, marker: unknown): Edit {
  if (!block.implied) return set([...block.path, "cache_control"], marker);
  return set(block.path, [{ ...textBlock(copyOf(block.path)), cache_control: marker }]);
}
