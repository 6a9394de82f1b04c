import { noReplyError } from "../request-error.js";
import type { ReceivedRequest } from "../state/request-log.js";
import { parseReply, type ScriptedReply } from "./parse-reply.js";
import type { ReplyPart } from "./parts.js";

export type ReplyFunction = (request: ReceivedRequest) => ReplyPart | Promise<ReplyPart>;
export type ScriptedPart = ReplyPart | ReplyFunction;

type Step = (request: ReceivedRequest) => Promise<ScriptedReply>;

/** The replies that are still to come. */
export class Script {
  readonly #queue: Step[] = [];
  #standing: Step | undefined;
  #length = 0;

  add(parts: readonly ScriptedPart[]): void {
    this.#queue.push(stepOf(parts));
    this.#length++;
  }

  setStanding(parts: readonly ScriptedPart[]): void {
    this.#standing = stepOf(parts);
  }

  /** With `accepts`, the request does not need a scripted reply, and leaves in the script one that does not suit it. */
  async next(request: ReceivedRequest, accepts?: (reply: ScriptedReply) => boolean): Promise<ScriptedReply> {
    const queued = this.#queue.shift();
    const reply = await (queued ?? this.#standing)?.(request);
    if (reply && (accepts?.(reply) ?? true)) return reply;
    if (queued) this.#queue.unshift(queued);
    if (accepts || this.#length === 0) return parseReply([]);
    throw noReplyError(
      `The script has run out after ${this.#length} ${this.#length === 1 ? "reply" : "replies"}. ` +
        'Add one with server.reply("…"), or answer all further requests with server.always("…"). ' +
        'In a script file, add to "replies" or set "always".',
    );
  }
}

function stepOf(parts: readonly ScriptedPart[]): Step {
  // A mistake is reported at the line that made it, where that is possible.
  parseReply(parts.filter((part) => typeof part !== "function"));
  return async (request) => {
    try {
      return parseReply(await Promise.all(parts.map((part) => (typeof part === "function" ? part(request) : part))));
    } catch (error) {
      throw noReplyError(`The script's reply function failed: ${error}`);
    }
  };
}
