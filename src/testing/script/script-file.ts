import { isObject } from "../../json/value.js";
import type { MockApi } from "../mock-api.js";
import { ScriptError } from "./parse-reply.js";
import type { ReplyPart } from "./parts.js";

/** Scripts a server from JSON: a list of replies, or `{ "replies": […], "always": … }`. */
export function loadScript(server: MockApi, script: unknown): void {
  const { replies = [], always, ...others } = isObject(script) ? script : { replies: script };
  const [stray] = Object.keys(others);
  if (stray !== undefined || !Array.isArray(replies)) {
    const found = stray === undefined ? "" : `, but found the key ${JSON.stringify(stray)}`;
    throw new ScriptError(`expected a list of replies, or an object with a list "replies" and/or "always"${found}.`);
  }
  for (const [index, reply] of replies.entries()) at(`reply ${index + 1}`, () => server.reply(reply));
  if (always !== undefined) at('"always"', () => server.always(always as ReplyPart));
}

function at(place: string, add: () => unknown): void {
  try {
    add();
  } catch (error) {
    throw error instanceof ScriptError ? new ScriptError(`${place}: ${error.message}`) : error;
  }
}
