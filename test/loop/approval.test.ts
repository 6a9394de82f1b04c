import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { serverCall, stopReason, toolCall } from "../../src/testing/index.js";
import { blocksOf, define, failureOf, oslo, question, resultsOf, rolesOf, setUp, webSearch } from "./support.js";

const refundCall = (id = "toolu_r", cents = 500) => toolCall("refund", { cents }, { id });
const stored = (messages) => JSON.parse(JSON.stringify(messages));
const forced = { tool_choice: { type: "tool", name: "refund" } };

function setUpRefund(fields = {}) {
  const setup = setUp();
  const refund = vi.fn(() => "Refunded.");
  const input = z.object({ cents: z.number() });
  const tools = [define("refund", refund, { input, needsApproval: true, ...fields }), setup.weather];
  const run = (params = {}, options = {}) => setup.run({ tools, ...params }, options);
  const resume = ({ messages }, decisions, params = {}, options = {}) =>
    run({ messages: stored(messages), ...params }, { decisions, ...options });
  return { ...setup, refund, run, resume };
}

describe("approval", () => {
  test("the other calls run, and all results are later sent in one message, in order", async () => {
    const { server, run, resume, refund, handler, sent, statuses } = setUpRefund();
    server.reply(refundCall(), oslo).reply("Done.");
    const paused = await run();
    expect(paused.stopReason).toBe("awaiting_approval");
    expect(paused.pending).toEqual([{ id: "toolu_r", name: "refund", input: { cents: 500 } }]);
    expect(refund).not.toHaveBeenCalled();

    const onResult = vi.fn();
    const instructions = vi.fn();
    const result = await resume(paused, { toolu_r: true }, {}, { onResult, instructions });
    expect(result).toMatchObject({ stopReason: "end_turn", pending: [], changes: [] });
    expect(
      sent("messages")[1]
        .at(-1)
        .content.map(({ content }) => content),
    ).toEqual(["Refunded.", "Cold in Oslo"]);
    expect([refund.mock.calls.length, handler.mock.calls.length, statuses()]).toEqual([1, 1, [200, 200]]);
    expect(onResult.mock.calls.map(([{ name }]) => name)).toEqual(["refund"]);
    expect(instructions.mock.calls[0][0].map(({ name }) => name)).toEqual(["refund", "get_weather"]);
  });

  test.each([
    [false, "The call was denied, and did not run."],
    [{ approved: false, reason: "Too much." }, "The call was denied, and did not run. Reason: Too much."],
  ])("the denial %j is an error result, and the call is not forced again", async (decision, content) => {
    const { server, run, resume, refund } = setUpRefund();
    server.reply(refundCall()).reply("Sorry.");
    const result = await resume(await run(forced), { toolu_r: decision }, forced);
    expect([result.stopReason, resultsOf(result)]).toMatchObject(["end_turn", [{ content, is_error: true }]]);
    expect(refund).not.toHaveBeenCalled();
  });

  test("undecided calls stay pending, and no request is sent", async () => {
    const { server, run, resume, refund, statuses } = setUpRefund();
    server.reply(refundCall("toolu_a"), refundCall("toolu_b"), refundCall("constructor"));
    const paused = await run();
    expect((await resume(paused, {})).messages).toEqual(paused.messages);
    const partly = await resume(paused, { toolu_b: true, toolu_unknown: true });
    expect(partly.pending.map(({ id }) => id)).toEqual(["toolu_a", "constructor"]);
    await resume(partly, { toolu_b: true });
    expect([refund.mock.calls.length, statuses()]).toEqual([1, [200]]);
  });

  test("a function decides by the input, and a call does not run if the function fails", async () => {
    const needsApproval = async ({ cents }) => (cents < 0 ? Promise.reject(new Error("No policy.")) : cents > 100);
    const { server, run, refund } = setUpRefund({ needsApproval });
    server.reply(refundCall("toolu_a", 5), refundCall("toolu_b", 500), refundCall("toolu_c", -1));
    const result = await run();
    expect(result.pending.map(({ id }) => id)).toEqual(["toolu_b"]);
    expect(resultsOf(result).map(({ content }) => content)).toEqual([
      "Refunded.",
      expect.stringMatching(/^Not run.*No policy/),
    ]);
    expect(refund).toHaveBeenCalledOnce();
  });

  test("the stored input is validated again", async () => {
    const { server, run, resume, refund } = setUpRefund();
    server.reply(refundCall()).reply("Sorry.");
    const paused = await run({ model: "claude-haiku-4-5" });
    blocksOf(paused.messages, "tool_use")[0].input.cents = "all";
    const result = await resume(paused, { toolu_r: true }, { model: "claude-haiku-4-5" });
    expect(resultsOf(result)[0].content).toContain("does not fit");
    expect(refund).not.toHaveBeenCalled();
  });

  test("without a decision no stored call runs, even if its tool needs no approval", async () => {
    const { server, run, resume, handler } = setUpRefund();
    const call = { type: "tool_use", id: "toolu_w", name: "get_weather", input: { city: "Oslo" } };
    const messages = [question, { role: "assistant", content: [call] }];
    expect((await resume({ messages }, {})).pending).toHaveLength(1);
    server.reply("No result.");
    expect(resultsOf(await run({ messages }))[0].content).toContain("No result was recorded");
    expect(handler).not.toHaveBeenCalled();
  });

  test("a user message that was added meanwhile follows the results", async () => {
    const { server, run, resume, statuses } = setUpRefund();
    server.reply(refundCall(), oslo).reply("Done.");
    const { messages } = await run();
    const result = await resume({ messages: [...messages, { role: "user", content: "Hurry." }] }, { toolu_r: true });
    expect(result.messages.slice(2, 4)).toMatchObject([{ content: { length: 2 } }, { content: "Hurry." }]);
    expect([result.changes, statuses()]).toEqual([[], [200, 200]]);
  });

  test("an MCP tool whose name and keys were mended gets its own keys after the pause", async () => {
    const { server, run, resume, refund } = setUpRefund();
    const inputSchema = { type: "object", properties: { "ids[]": { type: "string" } } };
    const params = { tools: [{ name: "shop.refund", inputSchema, needsApproval: true, run: refund }] };
    server.reply(({ body: { tools } }) =>
      toolCall(tools[0].name, { [Object.keys(tools[0].input_schema.properties)[0]]: "7" }),
    );
    server.reply("Done.");
    const paused = await run(params);
    expect(paused.pending).toMatchObject([{ name: "shop.refund", input: { "ids[]": "7" } }]);
    await resume(paused, { [paused.pending[0].id]: true }, params);
    expect(refund.mock.calls.map(([input]) => input)).toEqual([{ "ids[]": "7" }]);
  });

  test.each(["false", 1, null, { approved: "no" }])("the decision %j is rejected", async (decision) => {
    await expect(setUpRefund().run({}, { decisions: { toolu_r: decision } })).rejects.toThrow(/must be true, false/);
  });
});

describe("checkpoints", () => {
  async function checkpointsOf(run, params, options = {}) {
    const saved = [];
    await run(params, { onCheckpoint: (messages) => void saved.push(stored(messages)), ...options });
    return saved;
  }

  test.each(["claude-opus-5-6", "claude-haiku-4-5"])(
    "on %s, each resumes without forcing the refund again",
    async (model) => {
      const first = setUpRefund({ needsApproval: false });
      first.server.reply(refundCall()).reply(oslo).reply("Done.");
      const saved = await checkpointsOf(first.run, { ...forced, model });
      expect(saved).toHaveLength(7);
      for (const messages of saved) {
        const { server, resume, refund, handler, statuses } = setUpRefund({ needsApproval: false });
        server.always("Done.");
        const result = await resume({ messages }, { toolu_r: true }, { ...forced, model });
        expect(result).toMatchObject({
          stopReason: "end_turn",
          changes: [],
          message: { content: { length: expect.any(Number) } },
        });
        expect([refund.mock.calls, handler.mock.calls, statuses()]).toEqual([
          [],
          [],
          messages === saved.at(-1) ? [] : [200],
        ]);
      }
    },
  );

  test("a forced choice that an earlier prompt met is forced again", async () => {
    const { server, run, resume, refund } = setUpRefund({ needsApproval: false });
    server.reply(refundCall()).reply("Done.").reply("No.").reply(refundCall("toolu_s")).reply("Done.");
    const { messages } = await run(forced);
    await resume({ messages: [...messages, { role: "user", content: "And the next order." }] }, {}, forced);
    expect(refund).toHaveBeenCalledTimes(2);
  });

  test("a call that waits for its turn is not marked as started", async () => {
    const { server, run } = setUpRefund();
    server.reply(oslo, oslo).reply("Done.");
    const saved = await checkpointsOf(run, {}, { concurrency: 1 });
    const stateOf = ({ content }) => content.match(/may have run|Not run|Cold/)[0];
    expect(saved.slice(0, 3).map((messages) => resultsOf({ messages }).map(stateOf))).toEqual([
      ["may have run", "Not run"],
      ["Cold", "may have run"],
      ["Cold", "Cold"],
    ]);
  });

  test("they are saved one at a time, in order", async () => {
    const { server, run } = setUpRefund();
    server.reply(oslo, oslo, oslo).reply("Done.");
    const finished = [];
    let wait = 20;
    const onCheckpoint = async (messages) => {
      wait -= 3;
      await new Promise((resolve) => setTimeout(resolve, wait));
      finished.push(resultsOf({ messages }).filter(({ is_error }) => !is_error).length);
    };
    await run({}, { onCheckpoint });
    expect(finished).toEqual([0, 1, 2, 3, 3, 3]);
  });

  test.each([
    [1, ["Not run", "Not run"]],
    [2, ["Cold in", "Not run"]],
  ])("if checkpoint %i fails, no further handler starts", async (failing, results) => {
    const { server, run, handler, expectContinuable } = setUpRefund();
    server.reply(oslo, oslo);
    let count = 0;
    const onCheckpoint = () => (++count === failing ? Promise.reject(new Error("Disk full.")) : undefined);
    const error = await failureOf(run({}, { onCheckpoint, concurrency: 1 }));
    expect([error.message, handler.mock.calls.length]).toEqual(["Disk full.", failing - 1]);
    expect(resultsOf(error).map(({ content }) => content.slice(0, 7))).toEqual(results);
    await expectContinuable(error);
  });

  test("a turn that the server paused is resumed", async () => {
    const { server, run, resume, statuses } = setUpRefund();
    const params = { tools: [webSearch] };
    server.reply(serverCall("web_search", { query: "Oslo" }), stopReason("pause_turn")).always("Cold.");
    const [messages] = await checkpointsOf(run, params);
    const result = await resume({ messages }, {}, params);
    expect([rolesOf(result), statuses()]).toEqual([
      ["user", "assistant", "assistant"],
      [200, 200, 200],
    ]);
  });
});
