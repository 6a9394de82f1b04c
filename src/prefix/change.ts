import { isThinking } from "../api/blocks.js";
import { asObject, asString, childOf, firstDifference, isEqual, type Path, valueAt } from "../json/value.js";
import type { IndexedRequest } from "../request/indexed-request.js";
import { toolNameOf } from "./normalize.js";
import { keptBy, type PrefixPart } from "./parts.js";
import type { Setting, SettingName } from "./settings.js";

export type Cause =
  | SettingName
  | "tool added"
  | "tool removed"
  | "tool order"
  | "tool definition"
  | "system"
  | "message"
  | "old thinking"
  | "breakpoint removed"
  | "lookback";

/** One difference between two prompts. */
export interface PrefixChange {
  cause: Cause;
  /** In the later request. It may name a field that only the earlier one has. */
  path: Path;
  /** The whole values there. One of them is `undefined` where something was added or removed. */
  before: unknown;
  after: unknown;
  /** `false` where the API may not count it. */
  sure: boolean;
}

export interface Prompt {
  request: IndexedRequest;
  positions: readonly PrefixPart[];
}

/** Fields that are not known to reach the model. */
const MAYBE_UNREAD = new Set<unknown>(["eager_input_streaming", "citations", "parsed_output"]);

/** Claude Code opens its system prompt with a line that differs every time. Reports disagree on whether it counts. */
const isBillingLine = ({ value }: PrefixPart): boolean =>
  /^x-anthropic-billing-header:.*$/.test(asString(asObject(value).text) ?? "");

export function settingChange(setting: Setting, before: IndexedRequest, now: IndexedRequest): PrefixChange | undefined {
  const [was, { value: after, path }] = [setting.read(before).value, setting.read(now)];
  if (isEqual(was, after)) return undefined;
  const oneIsUnset = was === undefined || after === undefined;
  const sure = !(oneIsUnset && setting.mayBeDefault?.(was ?? after));
  return { cause: setting.name, path, before: was, after, sure };
}

/** How the positions with this index differ, where all before them are alike. */
export function changeAt(index: number, before: Prompt, now: Prompt): PrefixChange | undefined {
  const [old, current] = [before.positions[index], now.positions[index]];
  if (!old || !current) return undefined;
  if (old.setting && old.setting === current.setting) return settingChange(old.setting, before.request, now.request);

  const { level } = old.setting ? current : old;
  const field = old.role === current.role && !old.setting && !current.setting ? differenceOf(old, current) : [];
  if (!field) return undefined;
  if (level === "tools" && (field.length === 0 || nameOf(old) !== nameOf(current))) {
    return toolListChange(old, current, before, now);
  }
  if (isOldThinking(old, now.request)) {
    return { cause: "old thinking", path: old.path, before: old.value, after: undefined, sure: true };
  }

  const cause = ({ tools: "tool definition", system: "system", messages: "message" } as const)[level];
  const whole: PrefixChange = { cause, path: current.path, before: old.value, after: current.value, sure: true };
  if (current.setting) return { ...whole, path: [level], after: undefined };
  if (old.setting || isEqual(old.value, now.positions[index + 1]?.value)) return { ...whole, before: undefined };
  if (isEqual(before.positions[index + 1]?.value, current.value)) return { ...whole, after: undefined };
  if (old.role !== current.role || asObject(old.value).type !== asObject(current.value).type) return whole;
  return {
    cause,
    path: asWritten(now.request, [...current.path, ...field]),
    before: valueAt(old.value, field),
    after: valueAt(current.value, field),
    sure: !MAYBE_UNREAD.has(field[0]) && ![old, current].every(isBillingLine),
  };
}

function differenceOf({ value: old }: PrefixPart, { value: current }: PrefixPart): Path | undefined {
  return firstDifference(old, current) ?? firstReordering(old, current);
}

/** The first object whose keys come in another order, in two values that are otherwise equal. */
function firstReordering(old: unknown, current: unknown): Path | undefined {
  if (typeof old !== "object" || old === null || old === current) return undefined;
  const keys = Object.keys(old);
  if (!Array.isArray(old) && !isEqual(keys, Object.keys(asObject(current)))) return [];
  for (const key of keys) {
    const below = firstReordering(childOf(old, key), childOf(current, key));
    if (below) return [key, ...below];
  }
  return undefined;
}

const nameOf = ({ value }: PrefixPart): string => toolNameOf(value);

function toolListChange(old: PrefixPart, current: PrefixPart, before: Prompt, now: Prompt): PrefixChange {
  const namesIn = ({ positions }: Prompt): unknown[] =>
    positions.filter(({ level, setting }) => level === "tools" && !setting).map(nameOf);
  const [oldNames, names] = [namesIn(before), namesIn(now)];
  const path = current.setting ? ["tools"] : current.path;
  if (old.setting || (!current.setting && !oldNames.includes(nameOf(current)))) {
    return { cause: "tool added", path, before: undefined, after: current.value, sure: true };
  }
  if (current.setting || !names.includes(nameOf(old))) {
    return { cause: "tool removed", path, before: old.value, after: undefined, sure: true };
  }
  return { cause: "tool order", path, before: oldNames, after: names, sure: true };
}

function isOldThinking({ value, path }: PrefixPart, now: IndexedRequest): boolean {
  if (!isThinking(asObject(value).type)) return false;
  const block = now.thinkingBlocks.find((each) => isEqual(each.path, path));
  return block !== undefined && !keptBy(now)(block);
}

/** Cuts a path short where the request has a string in place of a list of text blocks. */
function asWritten({ body }: IndexedRequest, path: Path): Path {
  const end = path.findIndex((_, index) => typeof valueAt(body, path.slice(0, index + 1)) === "string");
  return end < 0 ? path : path.slice(0, end + 1);
}
