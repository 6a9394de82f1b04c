import { describe, expect, test } from "vitest";
import { apiError, toolCall } from "../../src/testing/index.js";
import { clock, question, roundOf, setUp, weather } from "./support.js";

const MINUTE = 60_000;
const ephemeral = { type: "ephemeral" };

describe("a thread", () => {
  async function started(fixed) {
    const clock = { now: 0 };
    const mock = setUp({ now: () => clock.now });
    mock.server.reply(toolCall("weather")).always();
    const betas = ["message-threads-2026-08-12"];
    const first = await mock.create({ betas, thread: { type: "create" }, ...fixed });
    const thread = { type: "continue", previous_message_id: first.id };
    const carryOn = (fields) =>
      mock.create({ betas, thread, tools: undefined, messages: [roundOf(first)[1]], ...fields });
    return { ...mock, clock, carryOn, answer: roundOf(first)[1] };
  }

  test("holds the tools and the open call", async () => {
    const { carryOn, answer } = await started();
    await expect(carryOn({ messages: [question] })).rejects.toThrow("without `tool_result` blocks");
    expect((await carryOn({ messages: [answer, { role: "user", content: "Use clock." }] })).content[0].name).toBe(
      "clock",
    );
  });

  test("is continued once, and a failure does not count", async () => {
    const { server, carryOn } = await started();
    server.reply(apiError(529));
    await expect(carryOn()).rejects.toMatchObject({ status: 529 });
    await carryOn();
    await expect(carryOn()).rejects.toMatchObject({ status: 400, errorCode: "thread_already_continued" });
  });

  test("is continued once by two requests that race", async () => {
    const { carryOn } = await started();
    const outcomes = await Promise.allSettled([carryOn(), carryOn()]);
    expect(outcomes.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  });

  test("keeps its tools", async () => {
    const { carryOn } = await started();
    await expect(carryOn({ tools: [weather] })).rejects.toMatchObject({ errorCode: "thread_fingerprint_mismatch" });
  });

  test.each([
    ["model", { model: "claude-sonnet-4-6" }],
    ["cache_control", { cache_control: ephemeral }],
    ["tool_choice", { tool_choice: { type: "none" } }],
    ["thinking", { thinking: { type: "disabled" } }],
    ["anthropic-beta", { betas: ["message-threads-2026-08-12", "compact-2026-01-12"] }],
  ])("rejects a continue that changes %s, and can still be continued", async (field, change) => {
    const { carryOn } = await started();
    const mismatch = { errorCode: "thread_fingerprint_mismatch", message: expect.stringContaining(`\`${field}\``) };
    await expect(carryOn(change)).rejects.toMatchObject(mismatch);
    await carryOn({ max_tokens: 100, metadata: { user_id: "someone" } });
  });

  test("rejects a continue that leaves out a fixed field", async () => {
    const { carryOn } = await started({ cache_control: ephemeral });
    await expect(carryOn()).rejects.toMatchObject({ errorCode: "thread_fingerprint_mismatch" });
    await carryOn({ cache_control: ephemeral });
  });

  test("takes no tools or system prompt on a continue, except Claude Code's billing line", async () => {
    const { carryOn } = await started({ system: "Be brief." });
    await expect(carryOn({ tools: [weather, clock] })).rejects.toThrow("tools: Only the request that creates");
    await expect(carryOn({ system: null })).rejects.toThrow("system: Only the request that creates");
    await carryOn({ system: [{ type: "text", text: "x-anthropic-billing-header: cch=1;" }] });
  });

  test("counts the breakpoints of the system prompt and the new messages, but not of stored messages", async () => {
    const cached = (count) =>
      Array(count).fill({ type: "text", text: "Go on. ".repeat(3000), cache_control: ephemeral });
    const { create } = setUp();
    const send = (count, thread, system) =>
      create({
        betas: ["message-threads-2026-08-12"],
        tools: undefined,
        system,
        thread,
        messages: [{ role: "user", content: cached(count) }],
      });
    const after = ({ id }) => ({ type: "continue", previous_message_id: id });
    let response = await send(3, { type: "create" }, cached(1));
    for (let turn = 0; turn < 3; turn++) response = await send(3, after(response));
    expect(response.usage.cache_read_input_tokens).toBeGreaterThan(2 * response.usage.cache_creation_input_tokens);
    await expect(send(4, after(response))).rejects.toMatchObject({
      message: expect.stringContaining("Found 5."),
      details: { error_code: "thread_unsupported_request", unsupported: ["cache_control"] },
    });
  });

  test("does not support context editing", async () => {
    await expect(started({ context_management: { edits: [{ type: "compact_20260112" }] } })).rejects.toMatchObject({
      details: { unsupported: ["context_management"] },
    });
  });

  test("expires", async () => {
    const { clock, carryOn } = await started();
    clock.now = 6 * MINUTE;
    await expect(carryOn()).rejects.toMatchObject({ status: 404, errorCode: "thread_not_found" });
  });
});

describe("usage", () => {
  const marked = (text) => [{ type: "text", text: text.repeat(500), cache_control: { type: "ephemeral" } }];
  const request = {
    model: "claude-opus-5",
    system: marked("Be brief. "),
    messages: [{ role: "user", content: marked("Oslo? ") }],
  };

  async function readAfter(change, minutes = 1) {
    let now = 0;
    const { create } = setUp({ now: () => now });
    const written = (await create(request)).usage.cache_creation_input_tokens;
    now = minutes * MINUTE;
    return (await create({ ...request, ...change })).usage.cache_read_input_tokens / written;
  }

  test("shows what a change costs", async () => {
    expect(await readAfter({})).toBe(1);
    expect(await readAfter({ tool_choice: { type: "none" } })).toBeCloseTo(0.63, 1);
    expect(await readAfter({ tools: [clock, weather] })).toBe(0);
    expect(await readAfter({}, 6)).toBe(0);
  });

  test("adds up to what count_tokens says", async () => {
    const { client, create } = setUp();
    const { input_tokens } = await client.messages.countTokens(request);
    const { usage } = await create({ ...request, tools: undefined });
    expect(usage.input_tokens + usage.cache_creation_input_tokens).toBe(input_tokens);
  });
});
