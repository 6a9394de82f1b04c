import { stopKindOf } from "../api/stop-reasons.js";
import { isSearchTool, SERVER_TOOLS } from "../api/tools.js";
import { asArray, asObject, asString, asText, formatPath, type JsonObject } from "../json/value.js";
import type { IndexedRequest } from "../request/indexed-request.js";
import { validateInput } from "../schema/validate.js";
import type { ProbeCase } from "./plan.js";

export interface InputError {
  tool: string;
  /** Within the input. */
  path: string;
  kind: string;
  message: string;
}

/** What one response came to. */
export interface Grade {
  /** Each name once. */
  called: string[];
  /** The stop reason, where the response ended before the model had chosen. */
  unfinished?: string;
  isExpected: boolean;
  offSchema: InputError[];
  inputTokens: number;
  outputTokens: number;
}

export function gradeResponse(response: JsonObject, { expect }: ProbeCase, declared: IndexedRequest): Grade {
  const usage = asObject(response.usage);
  const count = (field: string): number => Number(usage[field]) || 0;
  const tokens = {
    inputTokens: count("input_tokens") + count("cache_creation_input_tokens") + count("cache_read_input_tokens"),
    outputTokens: count("output_tokens"),
  };
  const calls = asArray(response.content)
    .map(asObject)
    .filter((block) => isChoice(block, declared));

  const outcome = stopKindOf(response.stop_reason);
  if (outcome === "truncated" || outcome === "discard" || (outcome === "continue" && calls.length === 0)) {
    return { called: [], unfinished: asText(response.stop_reason), isExpected: false, offSchema: [], ...tokens };
  }
  const called = [...new Set(calls.map(nameOf))];
  const isExpected = called.length > 0 ? called.every((name) => expect.includes(name)) : expect.includes(null);
  return { called, isExpected, offSchema: calls.flatMap((call) => schemaErrorsOf(call, declared)), ...tokens };
}

/** The name in `tools` that gave rise to a call. */
function nameOf({ type, name, toolset_name }: JsonObject): string {
  const provider = type === "server_tool_use" ? SERVER_TOOLS.get(asText(name))?.providedBy[0] : undefined;
  return provider ?? asString(toolset_name) ?? asText(name);
}

/** Tool search, and the code that some server tools run of their own accord, are only steps towards a choice. */
function isChoice(block: JsonObject, declared: IndexedRequest): boolean {
  if (block.type !== "server_tool_use") return block.type === "tool_use" || block.type === "mcp_tool_use";
  const tool = declared.tool(nameOf(block));
  return tool !== undefined && !isSearchTool(tool.type);
}

function schemaErrorsOf(call: JsonObject, declared: IndexedRequest): InputError[] {
  const tool = nameOf(call);
  const schema = declared.tool(tool)?.value.input_schema;
  if (schema === undefined) return [];
  // An invented parameter is a fault even where the schema does not forbid it.
  return validateInput(schema, call.input, { closed: true })
    .filter(({ kind }) => kind !== "unchecked")
    .map(({ path, kind, message }) => ({ tool, path: formatPath(path), kind, message }));
}
