import { describePlace } from "../describe.js";
import { cached, text, user } from "../example-parts.js";
import type { Rule } from "../rule.js";
import { turnAfter } from "./example-pair.js";
import { blockChanged, howChanged, missFrom } from "./miss.js";

export const messageChanged: Rule = {
  id: "cache/message-changed",
  phase: "advice",
  severity: "warning",
  summary: "A cached message has changed",
  why: "An entry is read only if all before its breakpoint is the same, the order of the keys in a call's input included. Trimmed results, a sliding window and reminders that are added for one request all break it.",
  hint: "Only append to a history. Where the last block differs every time, put the breakpoint on the one before it.",
  wording: [],
  examples: () => ({
    invalid: [
      turnAfter(
        "A reminder that is gone a turn later",
        { messages: [user(text("It is 09:14."), text("Weather in Oslo?", cached()))] },
        {},
      ),
    ],
    valid: [turnAfter("A string in place of one text block, and the marker moved on", {}, {})],
  }),
  check: (request) =>
    missFrom(request, ["message"], (miss) => ({
      message:
        (miss.path.length <= 4 && blockChanged(miss, "the history")) ||
        `${describePlace(request, miss.path)} ${howChanged(miss)}`,
    })),
};
