import { isBlank, isThinking, signatureOf } from "../api/blocks.js";
import {
  asArray,
  asObject,
  asString,
  firstDifference,
  formatPath,
  isEqual,
  type Path,
  valueAt,
} from "../json/value.js";
import type { IndexedRequest } from "../request/indexed-request.js";
import type { Block } from "../request/messages.js";
import { describeDifference, normalize, toolNameOf } from "./normalize.js";
import { previousRequest } from "./previous.js";

/** The first change, since the previous exchange, to something that a thinking block is bound to. */
export interface PrefixEdit {
  /** Completes a sentence: "the system prompt has changed". */
  description: string;
  firstStale: Block;
  /** The API is known to compare what changed. */
  certain: boolean;
}

/** Fields that the API may or may not compare. */
const UNCERTAIN = new Set<unknown>([
  "strict",
  "input_examples",
  "eager_input_streaming",
  "allowed_callers",
  "id",
  "tool_use_id",
  "citations",
]);

/** The conversation as it stood when the previous response had been written, where the two can be compared. */
export function previousWithResponse(request: IndexedRequest): IndexedRequest | undefined {
  const content = asArray(valueAt(request.context.previous, ["response", "content"]));
  const before = previousRequest(request, [{ role: "assistant", content }]);
  // The server replaces history when it compacts.
  return before && [before, request].every((each) => each.blocks("compaction").length === 0) ? before : undefined;
}

export function findPrefixEdit(before: IndexedRequest, now: IndexedRequest): PrefixEdit | undefined {
  const known = new Map(before.thinkingBlocks.map((block, index) => [signatureOf(block.value), index]));
  const replayed = now.thinkingBlocks.filter(({ value }) => known.has(signatureOf(value)));
  const [first] = replayed;
  if (!first) return undefined;
  // Older thinking may be from a model that binds none.
  const newest = before.thinkingBlocks.at(-1);
  const hasNewest =
    newest?.message === before.messages.at(-1) &&
    replayed.some(({ value }) => signatureOf(value) === signatureOf(newest?.value ?? {}));

  const atStart = systemEdit(before, now) ?? toolEdit(before, now);
  const edit = atStart ? { ...atStart, firstStale: first } : historyEdit(before, now, known);
  return edit && { ...edit, certain: edit.certain && hasNewest };
}

type Change = Omit<PrefixEdit, "firstStale">;

/** The check ignores outer white space, and compares the bytes behind a URL, which we cannot see. */
const essence = (value: unknown, key?: string): unknown => normalize(value, { lenient: true }, key);

function systemEdit(before: IndexedRequest, now: IndexedRequest): Change | undefined {
  const [old = [], current = []] = [before, now].map(({ body }) => asArray(essence(body.system ?? [], "system")));
  if (isEqual(old, current)) return undefined;
  const [oldText = "", newText = ""] = [old, current].map((blocks) =>
    blocks.map((block) => asString(asObject(block).text)).join("\n"),
  );
  if (oldText === newText) return { description: "the system prompt has changed", certain: false };
  return { description: `the system prompt has changed ${describeDifference(oldText, newText)}`, certain: true };
}

function toolEdit(before: IndexedRequest, now: IndexedRequest): Change | undefined {
  const referenced = new Set<unknown>(before.references.map(({ name }) => name));
  const loadedIn = ({ tools }: IndexedRequest): Map<string, unknown> =>
    new Map(
      tools
        .filter(({ deferred, name }) => !deferred || referenced.has(name))
        .map(({ value }) => [toolNameOf(value), essence(value)]),
    );
  const [old, current] = [loadedIn(before), loadedIn(now)];
  const describe = (name: string, path: Path): string => {
    if (!old.has(name)) return "was added or loaded";
    return current.has(name) ? `has changed at ${formatPath(path)}` : "was removed or deferred";
  };
  for (const name of new Set([...old.keys(), ...current.keys()])) {
    const path = firstDifference(old.get(name), current.get(name));
    if (!path) continue;
    return {
      description: `the tool ${JSON.stringify(name)} ${describe(name, path)}`,
      certain: !UNCERTAIN.has(path[0]),
    };
  }
  return undefined;
}

function historyEdit(
  before: IndexedRequest,
  now: IndexedRequest,
  known: ReadonlyMap<string, number>,
): PrefixEdit | undefined {
  const counts = ({ type, value }: Block): boolean => !isThinking(type) && !isBlank(value.text);
  const old = before.allBlocks.filter(counts);
  // For each old thinking block, how many other blocks came before it.
  const places: number[] = [];
  let passed = 0;
  for (const block of before.allBlocks) {
    if (isThinking(block.type)) places.push(passed);
    else if (counts(block)) passed++;
  }

  let change: Change | undefined;
  let lastIndex: number | undefined;
  passed = 0;
  for (const block of now.allBlocks) {
    if (counts(block)) {
      change ??= blockEdit(old[passed], block, old[passed + 1]);
      passed++;
      continue;
    }
    const index = isThinking(block.type) ? known.get(signatureOf(block.value)) : undefined;
    if (index === undefined) continue;
    if (places[index] !== passed)
      change ??= { description: "a block before it was removed, or it was moved", certain: true };
    if (lastIndex !== undefined && index !== lastIndex + 1) {
      change ??= { description: "the thinking block that preceded it is missing", certain: true };
    }
    if (change) return { ...change, firstStale: block };
    lastIndex = index;
  }
  return undefined;
}

function blockEdit(old: Block | undefined, current: Block, nextOld: Block | undefined): Change | undefined {
  const place = formatPath(current.path);
  if (!old) return { description: `${place} was inserted`, certain: true };
  const [was, is] = [essence(old.value), essence(current.value)];
  const path = old.message.role === current.message.role ? firstDifference(was, is) : ["type"];
  if (!path) return undefined;
  if (isEqual(essence(nextOld?.value), is))
    return { description: `the block before ${place} was removed`, certain: true };
  if (path[0] === "type") return { description: `the history differs from ${place} on`, certain: true };
  const [oldValue, newValue] = [valueAt(was, path), valueAt(is, path)];
  const detail =
    typeof oldValue === "string" && typeof newValue === "string"
      ? describeDifference(oldValue, newValue)
      : `in its ${path[0]}`;
  return { description: `${place} has changed ${detail}`, certain: !UNCERTAIN.has(path[0]) };
}
