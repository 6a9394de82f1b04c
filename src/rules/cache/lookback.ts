import { LOOKBACK } from "../../api/caching.js";
import type { JsonObject } from "../../json/value.js";
import { assistant, cached, question, text, user } from "../example-parts.js";
import type { Rule } from "../rule.js";
import { markedQuestion, turnAfter } from "./example-pair.js";
import { missFrom } from "./miss.js";

const laterBy = (blocks: number): JsonObject[] => [
  assistant(...Array.from({ length: blocks - 1 }, (_, hour) => `${hour}:00, 4 C`)),
  user(text("And tomorrow?", cached())),
];

export const lookback: Rule = {
  id: "cache/lookback",
  phase: "advice",
  severity: "warning",
  summary: "The next breakpoint is too far from the last one",
  why: "A breakpoint searches 20 positions for an entry, its own included. On the Claude API a run of calls counts as one position, and so does a run of results.",
  hint: "Keep a marker where the previous request had its last one, beside the new one.",
  wording: [],
  examples: () => ({
    invalid: [turnAfter("Twenty blocks later", {}, { messages: [question, ...laterBy(20)] })],
    valid: [
      turnAfter("The old marker kept", {}, { messages: [markedQuestion, ...laterBy(20)] }),
      turnAfter("Nineteen blocks later", {}, { messages: [question, ...laterBy(19)] }),
    ],
  }),
  check: (request) =>
    missFrom(request, ["lookback"], ({ before, after }) => ({
      message: `This breakpoint is ${Number(after) - Number(before)} positions after the previous request's last one, and finds entries up to ${LOOKBACK - 1} back`,
    })),
};
