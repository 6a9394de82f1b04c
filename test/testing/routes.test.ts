import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { base, question, setUp } from "./support.js";

const messageOf = async (response) => `${response.status} ${(await response.json()).error?.message}`;

test("a rejection has the API's status, headers and body", async () => {
  const calls = ["a", "b"].map((id) => ({ type: "tool_use", id, name: "clock", input: {} }));
  const response = await setUp().post({ messages: [question, { role: "assistant", content: calls }, question] });
  expect([response.status, response.headers.get("x-should-retry")]).toEqual([400, "false"]);
  expect(await response.json()).toEqual({
    type: "error",
    error: {
      type: "invalid_request_error",
      message:
        "messages.1: `tool_use` ids were found without `tool_result` blocks immediately after: a, b. Each `tool_use` block must have a corresponding `tool_result` block in the next message.",
    },
    request_id: response.headers.get("request-id"),
  });
});

test("a forced call is rejected by the model table, which can be corrected", async () => {
  const fields = { model: "claude-opus-5-6", tool_choice: { type: "any" } };
  expect(await messageOf(await setUp().post(fields))).toBe(
    '400 tool_choice: type "tool" and "any" are not supported for this model.',
  );
  expect((await setUp({ models: { "claude-opus-5-6": { forcedCalls: true } } }).post(fields)).status).toBe(200);
});

test.each([
  [{ "anthropic-version": "2023-06-01" }, "200 undefined"],
  [{ "anthropic-version": "2026-10-21" }, "400 `temperature` is deprecated for this model."],
  [{ "anthropic-version": "1" }, '400 anthropic-version: "1" is not a valid version'],
  [{}, "400 anthropic-version: header is required"],
])("the version in %j decides", async (headers, expected) => {
  expect(await messageOf(await setUp().post({ temperature: 0.5 }, { headers }))).toBe(expected);
});

test.each([
  [{ flavour: 1 }, "400 flavour: Extra inputs are not permitted"],
  [{ model: "claude-next" }, "404 model: claude-next"],
])("%j is refused only as doubtful", async (fields, expected) => {
  expect((await setUp().post(fields)).status).toBe(200);
  expect(await messageOf(await setUp({ refuseDoubtful: true }).post(fields))).toBe(expected);
});

test.each(["", "{", "null", "[]", `{"messages":${"[".repeat(5000)}${"]".repeat(5000)}}`])(
  "body %# is a 400",
  async (body) => {
    expect((await setUp().post({}, { body })).status).toBe(400);
  },
);

test.each([
  ["gzip", gzipSync],
  ["deflate", deflateSync],
  ["br", brotliCompressSync],
])("a body may be compressed with %s", async (encoding, compress) => {
  const { server, post } = setUp();
  const headers = { "anthropic-version": "2023-06-01", "content-encoding": encoding };
  expect((await post({}, { headers, body: compress(JSON.stringify(base)) })).status).toBe(200);
  expect(server.requests[0].body).toEqual(base);
  expect((await post({}, { headers })).status).toBe(400);
});

test.each([
  ["/messages", 200],
  ["/v1/complete", 404],
])("%s gets a %d", async (path, status) => {
  expect((await setUp().post({}, { path })).status).toBe(status);
});

test.each([
  [
    "/v1/projects/p/locations/l/publishers/anthropic/models/claude-opus-5:rawPredict",
    "vertex-2023-10-16",
    "claude-opus-5",
  ],
  ["/model/anthropic.claude-haiku-4-5-v1%3A0/invoke", "bedrock-2023-05-31", "anthropic.claude-haiku-4-5-v1:0"],
])("the model may be in the path %s", async (path, anthropic_version, model) => {
  const response = await setUp().post({ model: undefined, anthropic_version }, { path, headers: {} });
  expect((await response.json()).model).toBe(model);
});

test("count_tokens rejects what messages rejects, and uses no reply", async () => {
  const { server, client, create } = setUp();
  server.reply("Kept.");
  const { model, messages } = base;
  await expect(client.messages.countTokens({ model, messages: [] })).rejects.toThrow("at least one message");
  expect((await client.messages.countTokens({ model, messages })).input_tokens).toBeGreaterThan(0);
  expect((await create()).content[0].text).toBe("Kept.");
});

test("models come from the table", async () => {
  const { client } = setUp({ models: { mine: { like: "claude-opus-5" } } });
  expect((await client.models.list()).data.map(({ id }) => id)).toEqual(
    expect.arrayContaining(["claude-opus-5-6", "mine"]),
  );
  expect(await client.models.retrieve("claude-haiku-4-5-20251001")).toMatchObject({
    display_name: "Claude Haiku 4.5",
    capabilities: { thinking: { types: { adaptive: { supported: false }, enabled: { supported: true } } } },
  });
  await expect(client.models.retrieve("gpt")).rejects.toMatchObject({ status: 404 });
});

test("any damaged request gets a message, or an error with no gap in its wording", async () => {
  const fields = fc.constantFrom("messages", "tools", "system", "thinking", "thread", "tool_choice", "model", "stream");
  const damage = fc.dictionary(fields, fc.jsonValue({ maxDepth: 2 }), { maxKeys: 2 });
  const mocks = [setUp(), setUp({ refuseDoubtful: true }), setUp({ rules: { "*": "off" } })];
  const property = fc.asyncProperty(damage, fc.constantFrom(...mocks), async (damaged, { post }) => {
    const response = await post(damaged);
    expect([200, 400, 404]).toContain(response.status);
    expect(await response.text()).not.toMatch(/[«»]|undefined|\{path\}/);
  });
  await fc.assert(property, { seed: 4, numRuns: 200 });
});
