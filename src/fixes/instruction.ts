import { textBlock } from "../api/blocks.js";
import type { Edit } from "../json/edit.js";
import type { IndexedRequest } from "../request/indexed-request.js";
import { lastMessageOf } from "../request/messages.js";
import { isPending } from "../request/server-calls.js";
import { appendBlocks, insertMessagesAfter } from "./content-edits.js";

/** Asks in words for what `tool_choice` would have forced. */
export function callInstruction(toolName: string | undefined): string {
  const call = toolName === undefined ? "one of the available tools" : `the tool ${JSON.stringify(toolName)}`;
  return `You must call ${call} now. Begin your response with the call.`;
}

/** Whether the last paragraph of a text is a `callInstruction`. Stored histories hold these exact words. */
export function endsWithCallInstruction(text: string): boolean {
  return /(?:^|\n\n)You must call (?:one of the available tools|the tool ".{1,300}") now\. Begin your response with the call\.$/.test(
    text,
  );
}

/** Puts the application's own words at the end of the conversation. Gives no edit where no place is legal. */
export function appendInstruction(request: IndexedRequest, instruction: string): Edit[] {
  const last = request.turns.at(-1);
  if (!last || request.serverCalls.some(isPending)) return [];
  const message = lastMessageOf(last);
  if (last.role === "system" || (last.role === "user" && request.model.systemMessages)) {
    return [insertMessagesAfter(message, [{ role: "system", content: instruction }])];
  }
  return last.role === "user" ? [appendBlocks(message, [textBlock(instruction)])] : [];
}
