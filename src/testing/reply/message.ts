import type { ApiMessage } from "../../api/stream-events.js";
import { isSet, type JsonObject } from "../../json/value.js";
import type { CheckedRequest } from "../checks/check-request.js";
import type { ScriptedReply } from "../script/parse-reply.js";
import type { ReceivedRequest } from "../state/request-log.js";
import type { ServerState } from "../state/state.js";
import { isCompaction, isSummaryReply, summaryBlock, summaryContent, summaryKindOf } from "./compaction.js";
import { replyContent } from "./content.js";
import { stopFields } from "./stop-reason.js";
import { usageOf } from "./usage.js";

/** Takes the reply to a request from the script. */
export function nextReply(
  state: ServerState,
  checked: CheckedRequest,
  received: ReceivedRequest,
): Promise<ScriptedReply> {
  return state.script.next(received, summaryKindOf(checked) === "only" ? isSummaryReply : undefined);
}

/** Turns a reply into the message that the request's model could have written. */
export function writeMessage(state: ServerState, checked: CheckedRequest, reply: ScriptedReply): ApiMessage {
  const { request, signatures } = checked;
  const id = state.ids.next("msg");
  const content = signatures.sign(contentOf(state, checked, reply), id);
  const message = {
    id,
    type: "message",
    role: "assistant",
    model: request.context.model,
    content,
    ...stopFields(content, request, reply),
    usage: usageOf(state, signatures.prompt, content, summaryKindOf(checked) === "only"),
    ...(isSet(request.body.context_management) && { context_management: { applied_edits: [] } }),
    ...signatures.responseFields,
  };
  state.pausedTurns.store(message);
  return message;
}

function contentOf(state: ServerState, checked: CheckedRequest, reply: ScriptedReply): JsonObject[] {
  const { request } = checked;
  const summaryKind = summaryKindOf(checked);
  if (request.body.max_tokens === 0) return [];
  if (summaryKind === "only") return summaryContent(request, reply);
  const scripted = reply.content?.find(isCompaction);
  const summary = scripted ?? (summaryKind === "first" ? summaryBlock(request) : undefined);
  const rest = replyContent(
    request,
    { ...reply, content: reply.content?.filter((block) => block !== scripted) },
    state.ids,
  );
  return summary ? [summary, ...rest] : rest;
}
