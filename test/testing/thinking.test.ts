import { expect, test } from "vitest";
import { repair } from "../../src/index.js";
import { toolCall } from "../../src/testing/index.js";
import { base, clock, question, roundOf, setUp, typesIn, weather } from "./support.js";

const BETA = "thinking-binding-controls-2026-08-01";
const BOUND = "The block is bound to a different conversation";

/** A request with three rounds behind it, each with signed thinking. */
async function conversation(model = "claude-opus-5-6", options = {}) {
  const mock = setUp(options);
  mock.server.always("Looking.", toolCall("weather"));
  const request = { ...base, model, system: "Be brief.", messages: [question] };
  for (let round = 0; round < 3; round++) request.messages.push(...roundOf(await mock.create(request)));
  return { ...mock, request: structuredClone(request) };
}

const dropThinking = (request, index) => request.messages[index].content.shift();
const firstBlock = ({ messages }) => messages[1].content[0];

test.each([
  ["the system prompt", (r) => (r.system = "Be kind."), /messages\.1\.content\.0.*bound to a.*`system` prompt differs/],
  ["a tool", (r) => r.tools.pop(), /bound to a.*`tools` list differs/],
  ["an old result", (r) => (r.messages[2].content[0].content = "…"), /messages\.3\.content\.0.*bound to a/],
  ["thinking in the middle", (r) => dropThinking(r, 3), /messages\.5\.content\.0.*bound to a/],
  ["the order of blocks", (r) => r.messages[1].content.splice(1, 0, dropThinking(r, 1)), BOUND],
  ["a block's text", (r) => (firstBlock(r).thinking = "Other."), "cannot be modified"],
  [
    "a signature's end",
    (r) => (firstBlock(r).signature = firstBlock(r).signature.slice(0, -20)),
    /Invalid `signature` in `thinking` block \(/,
  ],
  ["a whole signature", (r) => (firstBlock(r).signature = "abc"), /Invalid `signature` in `thinking` block \(/],
])("a change to %s is refused, in words that repair acts on", async (_, edit, message) => {
  const { create, request } = await conversation();
  edit(request);
  const error = await create(request).catch((thrown) => thrown);
  expect(error.status).toBe(400);
  expect(error.message).toMatch(message);
  await create(repair(request, { refusal: error.message, unsafe: true }).request);
});

test.each([
  ["the order of tools", (r) => r.tools.reverse()],
  ["an unused deferred tool", (r) => r.tools.push({ ...clock, name: "later", defer_loading: true })],
  [
    "a string for a block",
    (r) => (r.system = [{ type: "text", text: " Be brief.\n", cache_control: { type: "ephemeral" } }]),
  ],
  ["key order", (r) => (r.tools[0].input_schema = Object.fromEntries(Object.entries(weather.input_schema).reverse()))],
  ["parameters", (r) => Object.assign(r, { max_tokens: 9, tool_choice: { type: "none" }, model: "claude-sonnet-5-6" })],
  ["the oldest thinking", (r) => dropThinking(r, 1)],
  ["the newest thinking", (r) => dropThinking(r, 5)],
  ["the last result", (r) => (r.messages[6].content[0].content = "5 C")],
])("a change to %s passes, even on another server", async (_, edit) => {
  const { request } = await conversation();
  edit(request);
  expect((await setUp().create(request)).type).toBe("message");
});

test("only blocks made by, and sent to, a model with the check are checked", async () => {
  const [unbound, bound] = [await conversation("claude-opus-5"), await conversation()];
  await unbound.create({ ...unbound.request, system: "Other.", model: "claude-opus-5-6" });
  await bound.create({ ...bound.request, system: "Other.", model: "claude-opus-5" });
  await expect(bound.create({ ...bound.request, system: "Other.", model: "claude-opus-5-5" })).rejects.toThrow(BOUND);
});

test("two responses in one message are rejected, even without the prefix check", async () => {
  const { create, request } = await conversation("claude-opus-5");
  request.messages[5].content.unshift(dropThinking(request, 3));
  await expect(create(request)).rejects.toThrow("cannot be modified");
});

test("drop_block drops and reports the stale blocks, and later thinking holds", async () => {
  const { create, request } = await conversation();
  request.messages[2].content[0].content = "…";
  const thinking = { type: "adaptive", block_binding: { prefix_mismatch_behavior: "drop_block" } };
  const dropping = { ...request, thinking, betas: [BETA] };
  const dropped = ["messages.3.content.0", "messages.5.content.0"].map((path) => ({
    type: "thinking_dropped",
    path,
    reason: "prefix_binding_mismatch",
  }));

  const reply = await create(dropping);
  expect([reply.input_transformations, typesIn(reply)[0]]).toEqual([dropped, "thinking"]);
  request.messages.push(...roundOf(reply));
  expect((await create(dropping)).input_transformations).toEqual(dropped);
  await expect(create({ ...request, thinking })).rejects.toThrow("block_binding: Extra inputs are not permitted");
});

test("thinking that was signed elsewhere is doubtful", async () => {
  const content = [
    { type: "thinking", thinking: "", signature: "EpwCCmUI" },
    { type: "text", text: "Cold." },
  ];
  const fields = { model: "claude-opus-5", messages: [question, { role: "assistant", content }, question] };
  await setUp().create(fields);
  await expect(setUp({ refuseDoubtful: true }).create(fields)).rejects.toThrow("Invalid `signature`");
});
