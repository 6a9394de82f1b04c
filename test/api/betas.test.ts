import { expect, test } from "vitest";
import { rejectedBetas } from "../../src/api/betas.js";
import { Rejection } from "../../src/api/rejection.js";

const SENT = ["context-1m-2025-08-07", "effort-2025-11-24", "claude-code-20250219"];
const unexpected = (names) => `Unexpected value(s) ${names} for the \`anthropic-beta\` header.`;

test.each([
  [unexpected("`effort-2025-11-24`"), { betas: [SENT[1]], named: true }],
  [unexpected("`effort-2025-11-24`, `claude-code-20250219`"), { betas: SENT.slice(1), named: true }],
  [unexpected("`effort-2025-\n   11-24`"), { betas: [SENT[1]], named: true }],
  [JSON.stringify({ error: { message: unexpected("`effort-2025-11-24`") } }), { betas: [SENT[1]], named: true }],
  ["unsupported beta header(s): context-1m-2025-08-07", { betas: [SENT[0]], named: true }],
  ["The long context beta is not yet available for this subscription.", { betas: [SENT[0]], named: true }],
  ["invalid beta flag", { betas: SENT, named: false }],
  ["API Error (us.anthropic.claude-sonnet-4-5-20250929-v1:0): 400 invalid beta flag", { betas: SENT, named: false }],
  [unexpected("`max-effort-2025-11-24`"), undefined],
  ["prompt is too long", undefined],
])("%s", (text, expected) => {
  expect(rejectedBetas(new Rejection(text), SENT)).toEqual(expected);
});
