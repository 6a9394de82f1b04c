import { isBlank } from "../api/blocks.js";
import { type StopReason, stopKindOf } from "../api/stop-reasons.js";
import { asObject } from "../json/value.js";
import { untilAborted } from "./abort.js";
import type { Client, Params, Result } from "./client.js";
import type { Conversation } from "./conversation.js";
import { converse } from "./converse.js";
import { execute, type Finished, type Limits } from "./execute.js";
import { DEFAULT_MAX_STEPS, type Options, requirePositive } from "./options.js";
import { isSilent } from "./response.js";
import type { Toolbox } from "./toolbox.js";
import { noCall, type Turn, takeTurn } from "./turn.js";

const ANSWER_NOW = "Answer this request now, from the results so far, and say what is still missing.";

export interface RunOptions<C extends Client = Client> extends Options<C>, Limits {
  /** Told of each call, once its turn's results are in the history. */
  onResult?(call: Finished): unknown;
  /** Asked after each turn's results for your own words to the model. They are sent outside the results. */
  instructions?(calls: readonly Finished[]): string | undefined | Promise<string | undefined>;
}

export interface RunResult<C extends Client> extends Result<C> {
  /** The API's, or `max_steps` where the closing turn was needed. */
  stopReason: StopReason | "max_steps" | (string & {});
}

/** Lets the model use tools until it is done. Throws a `ToolLoopError`, which holds the history, if it cannot finish. */
export async function runTools<C extends Client>(
  client: C,
  params: Params<C>,
  options: RunOptions<C> = {},
): Promise<RunResult<C>> {
  requirePositive({ concurrency: options.concurrency, timeoutMs: options.timeoutMs });
  return converse(client, asObject(params), options, async (conversation, toolbox) => {
    const { message, stopReason } = await loop(conversation, toolbox, options);
    return { message, stopReason, ...conversation.close() } as RunResult<C>;
  });
}

async function loop(conversation: Conversation, toolbox: Toolbox, options: RunOptions): Promise<Turn & Stopped> {
  const { maxSteps = DEFAULT_MAX_STEPS } = options;
  const step = async (): Promise<Turn> => {
    const turn = await takeTurn(conversation, toolbox, true);
    if (turn.next === "answer") await answer(turn, conversation, options);
    return turn;
  };

  for (let steps = 0; steps < maxSteps; steps++) {
    const turn = await step();
    if (turn.next === "stop") return { ...turn, stopReason: String(turn.message.stop_reason) };
    const { name: _, ...choice } = conversation.choice;
    if (turn.meetsChoice && conversation.forcesCall) conversation.choice = { ...choice, type: "auto" };
  }
  if (conversation.forcesCall) throw noCall(conversation);

  conversation.choice = { type: "none" };
  let closing = await step();
  // A model that wanted another call may say nothing at all.
  if (closing.message.stop_reason === "end_turn" && isSilent(closing.message)) {
    conversation.instruct(ANSWER_NOW);
    closing = await step();
  }
  const { stop_reason } = closing.message;
  const failed = closing.next === "stop" && stopKindOf(stop_reason) !== "done";
  return { ...closing, stopReason: failed ? String(stop_reason) : "max_steps" };
}

type Stopped = { stopReason: string };

async function answer({ calls }: Turn, conversation: Conversation, options: RunOptions): Promise<void> {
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
