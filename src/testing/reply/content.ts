import { isProgrammatic, isServerBlock, isServerCall, isServerResult, isThinking } from "../../api/blocks.js";
import { fitsChoice } from "../../api/tool-choice.js";
import { asArray, asObject, isObject, type JsonObject } from "../../json/value.js";
import type { IndexedRequest } from "../../request/indexed-request.js";
import { isPending } from "../../request/server-calls.js";
import { failureOf } from "../../rules/server/close-call.js";
import { endsNormally, type ScriptedReply } from "../script/parse-reply.js";
import { type Faults, thinking } from "../script/parts.js";
import type { Ids } from "../state/ids.js";
import { defaultContent, forcedCall } from "./default-content.js";
import { breakSchema, sampleValue } from "./sample-input.js";

const isCall = ({ type }: JsonObject): boolean => type === "tool_use";

/** The blocks of a reply as the model named could have written them. Thinking is not yet signed. */
export function replyContent(request: IndexedRequest, reply: ScriptedReply, ids: Ids): JsonObject[] {
  const wanted = reply.content ?? defaultContent(request, reply.faults);
  const obeys = !reply.faults.ignoreToolChoice;
  const allowed = obeys ? withinToolChoice(wanted, request, reply) : wanted;
  const blocks = obeys && request.forcesCall ? allowed : withThinking(allowed, request);

  const completed = blocks.map((block) => {
    if (isCall(block)) return completeCall(block, request, reply.faults, ids);
    if (!isServerCall(block.type)) return block;
    const id = block.id ?? ids.next(block.type === "mcp_tool_use" ? "mcptoolu" : "srvtoolu");
    return { ...block, id, input: block.input ?? {} };
  });
  return withServerResults(completed, request);
}

/** Pairs each server result with its call. A call that the request left pending, and the script leaves so, fails. */
function withServerResults(blocks: JsonObject[], { serverCalls }: IndexedRequest): JsonObject[] {
  const pending = serverCalls.filter(isPending);
  const earlier = pending.map(({ id }) => id);
  const own: unknown[] = [];
  const paired = blocks.map((block) => {
    if (isServerCall(block.type)) own.push(block.id);
    if (!isServerResult(block.type)) return block;
    return { ...block, tool_use_id: block.tool_use_id ?? own.pop() ?? earlier.shift() };
  });
  // Code that calls the client's tools stays open over several replies.
  if (blocks.some(isProgrammatic)) return paired;
  const unanswered = pending.filter(({ id }) => !paired.some(({ tool_use_id }) => tool_use_id === id));
  return [...unanswered.map(failureOf).filter(isObject), ...paired];
}

function withinToolChoice(blocks: JsonObject[], request: IndexedRequest, { ending }: ScriptedReply): JsonObject[] {
  const { type, name, disable_parallel_tool_use: isSingle } = request.toolChoice;
  const calls = blocks.filter((block) => isCall(block) && type !== "none" && (type !== "tool" || block.name === name));
  const kept = new Set(isSingle ? calls.slice(0, 1) : calls);
  const allowed = blocks.filter((block) =>
    isCall(block) ? kept.has(block) : type !== "none" || !isServerBlock(block),
  );
  if (!request.forcesCall) return allowed;

  const opening = allowed.findIndex((block) => fitsChoice(request.toolChoice, block));
  if (opening >= 0) return allowed.slice(opening).filter((block) => !isThinking(block.type));
  // A reply that is scripted to end in another way, such as a refusal, may never get to its call.
  return endsNormally(ending) ? forcedCall(request) : [];
}

function withThinking(blocks: JsonObject[], { thinkingMode: mode, model, body }: IndexedRequest): JsonObject[] {
  const isOn = mode ? mode === "adaptive" || mode === "enabled" : model.thinksByDefault;
  if (mode === "disabled" || (!mode && isOn === false)) return blocks.filter(({ type }) => !isThinking(type));
  const needsOne = isOn && blocks.length > 0 && !blocks.some(({ type }) => isThinking(type));
  const all = needsOne ? [asObject(thinking()), ...blocks] : blocks;
  // The models that gave up manual thinking are also the ones that hide its text by default.
  const usual = model.thinking?.includes("enabled") === false && isOn ? "omitted" : "summarized";
  const isHidden = (asObject(body.thinking).display ?? usual) === "omitted";
  return all.map((block) =>
    block.type === "thinking" ? { ...block, thinking: (!isHidden && block.thinking) || "" } : block,
  );
}

function completeCall(call: JsonObject, request: IndexedRequest, { offSchema }: Faults, ids: Ids): JsonObject {
  const { input_schema: schema, input_examples: examples } = request.tool(String(call.name))?.value ?? {};
  const input = asObject(call.input ?? asArray(examples).find(isObject) ?? sampleValue(schema));
  return {
    ...call,
    id: call.id ?? ids.next("toolu"),
    input: offSchema ? breakSchema(input, asObject(schema)) : input,
    caller: call.caller ?? { type: "direct" },
  };
}
