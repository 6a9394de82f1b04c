import { textBlock } from "../../api/blocks.js";
import { SERVER_TOOLS, unavailable } from "../../api/tools.js";
import { asArray, asString, type JsonObject } from "../../json/value.js";
import type { IndexedRequest } from "../../request/indexed-request.js";
import type { IndexedTool } from "../../request/tools.js";
import type { Faults } from "../script/parts.js";
import { sampleValue } from "./sample-input.js";

const ANSWER = "This is a reply from the mock API.";

/** What the server says where no script does: the calls that are forced or asked for, or else text. */
export function defaultContent(request: IndexedRequest, { ignoreInstruction, ignoreToolChoice }: Faults): JsonObject[] {
  if (request.forcesCall && !ignoreToolChoice) return forcedCall(request);
  const isDeaf = ignoreInstruction || (request.forcesCall ? ignoreToolChoice : request.toolChoice.type === "none");
  const asked = isDeaf ? [] : toolsAskedFor(request);
  if (asked.length > 0) return asked.map(({ name }) => ({ type: "tool_use", name }));
  const format = request.outputFormat?.value;
  return [textBlock(format ? JSON.stringify(sampleValue(format.schema)) : ANSWER)];
}

export function forcedCall(request: IndexedRequest): JsonObject[] {
  const tool = toolsAskedFor(request)[0] ?? callableTools(request)[0] ?? request.allTools[0];
  const name = asString(request.toolChoice.name) ?? tool?.name ?? "";
  const type = request.tool(name)?.type === "custom" ? undefined : SERVER_TOOLS.get(name)?.resultType;
  if (!type) return [{ type: "tool_use", name }];
  return [{ type: "server_tool_use", name }, unavailable(type), textBlock(ANSWER)];
}

function callableTools({ allTools }: IndexedRequest): IndexedTool[] {
  return allTools.filter(({ type, value: { allowed_callers: callers } }) => {
    return type === "custom" && (!callers || asArray(callers).includes("direct"));
  });
}

/** The tools named since the model last spoke, in that order. Tool output asks for nothing. */
function toolsAskedFor(request: IndexedRequest): IndexedTool[] {
  const lastSpoken = request.messages.findLastIndex(({ role }) => role === "assistant");
  const recent = request.messages.slice(lastSpoken + 1);
  const texts = recent.flatMap(({ blocks }) => blocks.flatMap(({ value }) => asString(value.text) ?? []));
  const callable = new Map(callableTools(request).map((tool) => [tool.name, tool]));
  const namedIn = (text: string): IndexedTool[] =>
    [...new Set(text.match(/[\w-]+/g))].flatMap((word) => callable.get(word) ?? []);

  // An instruction at the end overrules what the user asked for before it.
  const last = texts.at(-1) ?? "";
  const demand = /\bmust call (?:the tool )?(.*)/is.exec(last)?.[1];
  const [demanded] = namedIn(demand?.split(/\.(?:\s|$)/)[0] ?? "");
  if (demanded) return [demanded];
  const named = namedIn(texts.join("\n"));
  const wantsAny = /\b(call|use) (a|any|one of the|one of your)( available)? tools?\b/i.test(last);
  return named.length === 0 && wantsAny ? [...callable.values()].slice(0, 1) : named;
}
