import { isThinking, textBlock } from "../api/blocks.js";
import { LOOKBACK, type Ttl } from "../api/caching.js";
import { asString, type Path } from "../json/value.js";
import { breakpointOn, type CacheBreakpoint, canHaveBreakpoint } from "../request/breakpoints.js";
import type { IndexedRequest } from "../request/indexed-request.js";
import type { Block, Located, Role } from "../request/messages.js";
import { normalize } from "./normalize.js";
import { isWebTool, type Level, SETTINGS, type Setting } from "./settings.js";

/** One step of the prompt as the cache reads it: a setting, a tool, or a block. */
export interface PrefixPart {
  level: Level;
  path: Path;
  /** What is compared. */
  value: unknown;
  setting?: Setting;
  role?: Role;
  /** Its number as the lookback counts. Settings take none, and a run of calls or of results shares one. */
  step: number;
  /** Present at a breakpoint. */
  ttl?: Ttl;
}

/** The whole prompt, in the order in which it is cached. */
export function prefixPartsOf(request: IndexedRequest): PrefixPart[] {
  const positions: PrefixPart[] = [];
  let step = 0;
  let last: PrefixPart | undefined;

  const begin = (level: Level): void => {
    for (const setting of SETTINGS) {
      if (setting.loses === level) positions.push({ level, setting, step, ...setting.read(request) });
    }
  };
  const mark = (marker: CacheBreakpoint | undefined): void => {
    if (marker && last) last.ttl = marker.ttl === "1h" ? "1h" : "5m";
  };
  const add = (level: Level, { value, path }: Located, role?: Role): void => {
    last = { level, path, value: normalize(value), role, step };
    positions.push(last);
  };

  begin("tools");
  for (const tool of request.tools) {
    if (tool.deferred) continue;
    step++;
    if (!isWebTool(tool)) add("tools", tool);
    mark(breakpointOn(tool));
  }

  begin("system");
  for (const block of systemBlocksOf(request)) {
    step++;
    add("system", block);
    mark(breakpointOn(block));
  }

  begin("messages");
  const blocks = blocksInPrompt(request);
  const lastMarkable = blocks.findLast(canHaveBreakpoint);
  const joinsRuns = (request.context.platform ?? "anthropic") === "anthropic";
  for (const [index, block] of blocks.entries()) {
    const continuesRun = RUN_TYPES.has(block.type) && blocks[index - 1]?.type === block.type;
    if (!(joinsRuns && continuesRun)) step++;
    add("messages", block, block.message.role);
    mark(breakpointOn(block) ?? (block === lastMarkable ? request.automaticBreakpoint : undefined));
  }
  return positions;
}

const RUN_TYPES = new Set(["tool_use", "tool_result"]);

function systemBlocksOf({ body, systemBlocks }: IndexedRequest): readonly Located[] {
  return asString(body.system) ? [{ value: textBlock(body.system), path: ["system"] }] : systemBlocks;
}

/** Without what the API takes out: all before a compaction, and on older models the thinking of finished turns. */
function blocksInPrompt(request: IndexedRequest): Block[] {
  const start = request.allBlocks.findLastIndex(({ type, value }) => type === "compaction" && value.content);
  return request.allBlocks.slice(Math.max(start, 0)).filter(keptBy(request));
}

/** Whether the model of a request reads a block, or has it taken out as old thinking. */
export function keptBy({ model, turns }: IndexedRequest): (block: Block) => boolean {
  if (model.keepsThinking !== false) return () => true;
  const question = turns.findLast(
    ({ role, blocks }) => role === "user" && !blocks.some(({ type }) => type === "tool_result"),
  );
  const since = question?.messages[0].index ?? 0;
  return ({ type, message }) => !isThinking(type) || message.index > since;
}

/** Whether a breakpoint among these positions finds an entry that ends at the one with this index. */
export function reachOf(positions: readonly PrefixPart[]): (index: number) => boolean {
  const breakpoints = [...positions.entries()].filter(([, { ttl }]) => ttl);
  return (index) => {
    const step = positions[index]?.step ?? Number.NEGATIVE_INFINITY;
    return breakpoints.some(([at, breakpoint]) => at >= index && breakpoint.step - step < LOOKBACK);
  };
}
