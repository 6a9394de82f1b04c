import { isBlank } from "../api/blocks.js";
import { type StopReason, stopKindOf } from "../api/stop-reasons.js";
import { asObject } from "../json/value.js";
import { untilAborted } from "./abort.js";
import { execute, type FinishedCall, type HandlerOptions } from "./calls/run-handler.js";
import type { Client, LoopParams, LoopResult } from "./client.js";
import type { Conversation } from "./conversation/conversation.js";
import { isEmptyResponse } from "./conversation/response.js";
import { DEFAULT_MAX_STEPS, type LoopOptions } from "./options.js";
import { requirePositive } from "./require-positive.js";
import { noCallError, runStep, type StepResult } from "./run-step.js";
import type { Toolbox } from "./tools/toolbox.js";
import { withConversation } from "./with-conversation.js";

const ANSWER_NOW = "Answer this request now, from the results so far, and say what is still missing.";

export interface RunOptions<C extends Client = Client> extends LoopOptions<C>, HandlerOptions {
  /** Told of each call, once its turn's results are in the history. */
  onResult?(call: FinishedCall): unknown;
  /** Asked after each turn's results for your own words to the model. They are sent outside the results. */
  instructions?(calls: readonly FinishedCall[]): string | undefined | Promise<string | undefined>;
}

export interface RunResult<C extends Client> extends LoopResult<C> {
  /** The API's, or `max_steps` where the closing turn was needed. */
  stopReason: StopReason | "max_steps" | (string & {});
}

/** Lets the model use tools until it is done. Throws a `ToolLoopError`, which holds the history, if it cannot finish. */
export async function runTools<C extends Client>(
  client: C,
  params: LoopParams<C>,
  options: RunOptions<C> = {},
): Promise<RunResult<C>> {
  requirePositive({ concurrency: options.concurrency, timeoutMs: options.timeoutMs });
  return withConversation(client, asObject(params), options, async (conversation, toolbox) => {
    const { message, stopReason } = await loop(conversation, toolbox, options);
    return { message, stopReason, ...conversation.close() } as RunResult<C>;
  });
}

async function loop(conversation: Conversation, toolbox: Toolbox, options: RunOptions): Promise<StepResult & Stopped> {
  const { maxSteps = DEFAULT_MAX_STEPS } = options;
  const step = async (): Promise<StepResult> => {
    const turn = await runStep(conversation, toolbox, true);
    if (turn.next === "answer") await answer(turn, conversation, options);
    return turn;
  };

  for (let steps = 0; steps < maxSteps; steps++) {
    const turn = await step();
    if (turn.next === "stop") return { ...turn, stopReason: String(turn.message.stop_reason) };
    const { name: _, ...choice } = conversation.choice;
    if (turn.meetsChoice && conversation.forcesCall) conversation.choice = { ...choice, type: "auto" };
  }
  if (conversation.forcesCall) throw noCallError(conversation);

  conversation.choice = { type: "none" };
  let closing = await step();
  // A model that wanted another call may say nothing at all.
  if (closing.message.stop_reason === "end_turn" && isEmptyResponse(closing.message)) {
    conversation.instruct(ANSWER_NOW);
    closing = await step();
  }
  const { stop_reason } = closing.message;
  const failed = closing.next === "stop" && stopKindOf(stop_reason) !== "done";
  return { ...closing, stopReason: failed ? String(stop_reason) : "max_steps" };
}

type Stopped = { stopReason: string };

async function answer({ calls }: StepResult, conversation: Conversation, options: RunOptions): Promise<void> {
  const finished = await execute(calls, options);
  conversation.answer(finished.map(({ result }) => result));
  const told = (async () => {
    for (const call of finished) await options.onResult?.(call);
  })();
  // After an abort the listener is still told, but no longer waited for.
  told.catch(() => {});
  await untilAborted(options.signal, () => told);
  const instruction = await untilAborted(options.signal, () => options.instructions?.(finished));
  if (typeof instruction === "string" && !isBlank(instruction)) conversation.instruct(instruction);
}
