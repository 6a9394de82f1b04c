import type { Part } from "../../api/context.js";
import { asObject, asString, isObject, type JsonObject, type Path } from "../../json/value.js";
import { UsageError } from "../errors.js";
import { asApiTools } from "../mcp/tools.js";
import type { ParsedJson } from "./read-json.js";
import type { TextFile } from "./text-file.js";

/** One thing to check, in a document that may hold many. */
export interface Subject {
  /** What the rules are given. */
  request: unknown;
  /** Where it stands in the document. */
  at: Path;
  /** Its `custom_id` in a batch. */
  item?: string;
  batch?: true;
  part?: Part;
  /** The document holds the list `request[part]` alone. */
  isBare?: true;
  /** The document spells the tools as an MCP server does. */
  isMcp?: true;
}

/** Where the Claude API, Bedrock and Vertex keep the request in an item of a batch. */
const ITEM_BODIES = ["params", "modelInput", "request"];
const REQUEST_KEYS = ["messages", "model", "max_tokens", "anthropic_version"];
const TOOL_KEYS = ["input_schema", "inputSchema", "name", "function"];

const hasAny = (value: unknown, keys: readonly string[]): boolean =>
  isObject(value) && keys.some((key) => Object.hasOwn(value, key));
const isMessage = (value: unknown): boolean => hasAny(value, ["role"]) && !hasAny(value, ["messages"]);
const isRequest = (value: unknown): boolean => hasAny(value, REQUEST_KEYS) && !isMessage(value);
const itemBodyOf = (value: unknown): string | undefined => ITEM_BODIES.find((key) => isRequest(asObject(value)[key]));

export function subjectsIn(file: TextFile, { value, start }: ParsedJson): Subject[] {
  function read(entry: unknown, at: Path): Subject[] {
    const subjects = Array.isArray(entry) ? readList(entry, at) : readObject(asObject(entry), at);
    if (subjects) return subjects;
    const where = at.length > 0 ? ` at ${at.join(".")}` : "";
    throw new UsageError(`${file.placeOf(start)}: not a request${where}: ${describe(entry)}.`);
  }

  function readList(list: readonly unknown[], at: Path): Subject[] | undefined {
    if (list.some(isMessage)) return [{ request: { messages: list }, at, part: "messages", isBare: true }];
    if (list.some((entry) => hasAny(entry, TOOL_KEYS) && !isRequest(entry))) return [toolsIn(list, at)];
    if (!list.some((entry) => isRequest(entry) || itemBodyOf(entry))) return undefined;
    return list.flatMap((entry, index) => read(entry, [...at, index]));
  }

  function readObject(object: JsonObject, at: Path): Subject[] | undefined {
    const body = itemBodyOf(object);
    if (body) {
      const item = asString(object.custom_id ?? object.recordId);
      return [{ request: object[body], at: [...at, body], item, batch: item === undefined ? undefined : true }];
    }
    if (Object.keys(object).join() === "messages") return [{ request: object, at, part: "messages" }];
    if (isRequest(object)) return [{ request: object, at }];
    if (Array.isArray(object.requests)) return readList(object.requests, [...at, "requests"]);
    if (Array.isArray(object.tools)) return [toolsIn(object.tools, [...at, "tools"])];
    return hasAny(object.result, ["tools"]) ? read(object.result, [...at, "result"]) : undefined;
  }

  return read(value, []);
}

function toolsIn(tools: readonly unknown[], at: Path): Subject {
  const fromMcp = asApiTools(tools)?.tools;
  return { request: { tools: fromMcp ?? tools }, at, part: "tools", isBare: true, isMcp: fromMcp && true };
}

function describe(value: unknown): string {
  const { type } = asObject(value);
  if (type === "message") return "it is a response";
  if (type === "error") return "it is an error from the API. Give it to toolmend explain, or to fix with --error";
  if (hasAny(value, ["request", "response"])) return "it is a log of exchanges. Give it to toolmend doctor";
  if (isMessage(value)) return "it is a single message. Put the messages in one list";
  if (hasAny(value, TOOL_KEYS.slice(0, 2))) return "it is a single tool. Put it in a list";
  if (typeof value === "string") return "it is a string, as if the request had been turned into JSON twice";
  return 'expected an object with "messages", a list of messages or of tools, or a batch';
}

/** The place in the document of a place in the request. */
export function pathInDocument({ at, isBare, isMcp }: Subject, path: Path): Path {
  const inner = isMcp && path[2] === "input_schema" ? path.with(2, "inputSchema") : path;
  return [...at, ...inner.slice(isBare ? 1 : 0)];
}
