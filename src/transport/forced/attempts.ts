import { isServerBlock } from "../../api/blocks.js";
import { errorResponse } from "../../api/errors.js";
import type { StreamEvent } from "../../api/stream-sse.js";
import { addUsage } from "../../api/usage.js";
import { asArray, asObject, isSet, type JsonObject } from "../../json/value.js";
import { fitsChoice } from "../../request/choice.js";
import type { IndexedRequest } from "../../request/indexed-request.js";
import type { Plan } from "../request/plan.js";
import { send } from "../request/send.js";
import { hold } from "../response/reply.js";
import { selection } from "./selection.js";
import { judge, type Missed } from "./verdict.js";

/** Judges the response to an emulated call, and asks again until the call is made or the attempts are used up. */
export async function verify(first: Response, plan: Plan): Promise<Response> {
  const { flight } = plan;
  const { call, settings, reporter, leaving } = flight;
  let response = first;
  let spent: JsonObject | undefined;

  for (let attempt = 1; response.ok && plan.emulation; attempt++) {
    const { emulation, draft } = plan;
    const { request } = emulation;
    const beginsCall = ({ type, content_block }: StreamEvent): boolean =>
      type === "content_block_start" && fitsChoice(request.toolChoice, asObject(content_block));
    const reply = await hold(response, flight, settings.releaseEarly ? beginsCall : () => false);
    const { message } = reply;
    const asItIs = { undos: draft.undos, spent };
    if (!message) return reply.release(asItIs);

    const content = asArray(message.content).map(asObject);
    const verdict = reply.isPartial ? "passed" : reporter.guard(() => judge(request, message, reply.hasBrokenInput));
    if (verdict === "unfinished") return reply.release(asItIs);
    if (verdict === "passed" || !verdict) return reply.release({ ...asItIs, shows: selection(emulation, content) });

    spent = addUsage(spent, message.usage);
    const obstacle = obstacleToRetry(request, content);
    const details = { cause: verdict.cause, attempt, response: message };
    if (obstacle || attempt >= settings.attempts) {
      const text = failureText(verdict, attempt, obstacle);
      reporter.tell({ type: "failed", message: text, ...details });
      // Of the statuses that fit, 400 is the one that no client retries.
      return errorResponse(400, text, {
        requestId: response.headers.get("request-id") ?? undefined,
        details: { error_code: "forced_call_failed", attempts: attempt, usage: spent },
      });
    }
    call.signal?.throwIfAborted();
    leaving.signal.throwIfAborted();
    reporter.tell({ type: "retried", message: verdict.message, ...details });
    // A request that resumes this one has to repeat it, and would not know of a reminder.
    if (!isSet(request.body.resumption))
      reporter.guard(() => plan.remind(`This is attempt ${attempt + 1}. ${verdict.reminder}`));
    response = await send(plan, true);
  }
  return response;
}

function obstacleToRetry(request: IndexedRequest, content: readonly JsonObject[]): string | undefined {
  if (content.some(isServerBlock)) return "a server tool has run";
  if (request.continuesThread) return "a thread can be continued only once";
  return request.resumes ? "a response can be resumed only once" : undefined;
}

function failureText({ message }: Missed, attempts: number, obstacle: string | undefined): string {
  const count = attempts === 1 ? "1 attempt" : `${attempts} attempts`;
  const reason = obstacle ? ` It was not asked again, since ${obstacle}.` : "";
  return `toolmend could not get the call that tool_choice demands in ${count}. ${message}${reason}`;
}
