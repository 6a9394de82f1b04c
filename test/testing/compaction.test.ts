import { betaZodTool } from "@anthropic-ai/sdk/helpers/beta/zod";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { apiError, stopReason, toolCall } from "../../src/testing/index.js";
import { clock, question, roundOf, setUp, typesIn } from "./support.js";

const model = "claude-opus-5-6";
const long = (tokens) => ({ role: "user", content: "word".repeat(tokens) });
const asMessage = ({ content }) => ({ role: "assistant", content });

describe("the context window", () => {
  test("rejects a longer prompt without using a reply, but counts it", async () => {
    const { server, client, create } = setUp();
    server.reply("Kept.");
    const messages = [long(201_000)];
    await expect(create({ messages })).rejects.toThrow(/400 prompt is too long: 201\d+ tokens > 200000 maximum/);
    const { input_tokens } = await client.messages.countTokens({ model: "claude-haiku-4-5", messages });
    expect(input_tokens).toBeGreaterThan(200_000);
    expect((await create({ messages: [long(199_000)] })).content[0].text).toBe("Kept.");
  });

  test("can be made small, and does not count what a compaction block replaces", async () => {
    const { create } = setUp({ models: { [model]: { contextWindow: 1000 } } });
    await expect(create({ model, messages: [long(1000)] })).rejects.toThrow("> 1000 maximum");
    const summary = asMessage({ content: [{ type: "compaction", content: "Words." }] });
    await create({ model, betas: ["compact-2026-01-12"], messages: [long(1000), summary, question] });
  });
});

describe("a compaction request", () => {
  const betas = ["compact-2026-09-04"];
  const summarize = { model, betas, compaction: { type: "summarize" } };

  test("gets one signed block, and leaves the script's reply for the next turn", async () => {
    const { server, create } = setUp();
    server.reply("Next turn.");
    const summary = await create(summarize);
    expect(summary).toMatchObject({
      stop_reason: "compaction",
      content: [{ type: "compaction", content: expect.any(String), signature: expect.any(String) }],
      usage: { input_tokens: 0, output_tokens: 0, iterations: [{ type: "compaction" }] },
    });
    const next = await create({ model, betas, messages: [asMessage(summary), question] });
    expect(next.content.at(-1).text).toBe("Next turn.");
  });

  test("takes a scripted summary, failure or error", async () => {
    const { server, create } = setUp();
    server.reply({ type: "compaction", content: "Mine." }).reply(stopReason("max_tokens")).reply(apiError(529));
    expect((await create(summarize)).content).toMatchObject([{ content: "Mine.", signature: expect.any(String) }]);
    expect(await create(summarize)).toMatchObject({ content: [], stop_reason: "max_tokens" });
    await expect(create(summarize)).rejects.toMatchObject({ status: 529 });
  });

  test.each([
    [{ content: "Other." }, "compaction_content_mismatch"],
    [{ signature: "toolmend" }, "compaction_signature_invalid"],
    [
      { tool_changes: [{ type: "tool_removal", tool: { type: "tool_reference", name: "clock" } }] },
      "compaction_tool_changes_mismatch",
    ],
  ])("is followed by a 400 if the block gets %j", async (change, errorCode) => {
    const { create } = setUp();
    const [block] = (await create(summarize)).content;
    const messages = [asMessage({ content: [{ ...block, ...change }] }), question];
    await expect(create({ model, betas, messages })).rejects.toMatchObject({ status: 400, errorCode });
  });

  test("keeps the thinking of the turns that directly follow the summarized ones", async () => {
    const { server, create } = setUp();
    server.always(toolCall("weather"));
    const rounds = [];
    for (let count = 0; count < 3; count++)
      rounds.push(roundOf(await create({ model, messages: [question, ...rounds.flat()] })));
    const summary = asMessage(await create({ ...summarize, messages: [question, ...rounds[0]] }));
    await create({ model, betas, messages: [summary, ...rounds[1], ...rounds[2]] });
    await expect(create({ model, betas, messages: [summary, ...rounds[2]] })).rejects.toThrow("bound to a different");
  });

  test("records the net tool changes", async () => {
    const reference = (name) => ({ type: "tool_reference", name });
    const definition = (name) => ({ type: "tool_definition", definition: { ...clock, name } });
    const kept = [
      { type: "tool_addition", tool: definition("timer") },
      { type: "tool_removal", tool: reference("clock") },
    ];
    const undone = [
      { type: "tool_addition", tool: definition("alarm") },
      { type: "tool_removal", tool: reference("alarm") },
    ];
    const { content } = await setUp().create({
      ...summarize,
      betas: [...betas, "inline-tools-2026-09-15"],
      messages: [question, { role: "system", content: [...kept, ...undone] }],
    });
    expect(content[0].tool_changes).toEqual(kept);
  });

  test.each([false, true])("works with the SDK's tool runner, stream: %s", async (stream) => {
    const { server, client } = setUp();
    server.reply(toolCall("clock")).reply("Noon.");
    const tools = [
      betaZodTool({ name: "clock", description: "The time.", inputSchema: z.object({}), run: () => "12" }),
    ];
    const runner = client.beta.messages.toolRunner({
      model,
      betas,
      stream,
      max_tokens: 1024,
      messages: [question],
      tools,
    });
    let turns = 0;
    for await (const _ of runner) if (turns++ === 0) runner.compactBeforeNextTurn();
    expect((await runner.done()).content.at(-1).text).toBe("Noon.");
    expect(server.requests.at(-1).body.messages[0].content[0].type).toBe("compaction");
  });
});

describe("threshold compaction", () => {
  const withEdit = (messages, fields) => ({
    model,
    messages,
    betas: ["compact-2026-01-12"],
    context_management: {
      edits: [{ type: "compact_20260112", trigger: { type: "input_tokens", value: 50_000 }, ...fields }],
    },
  });

  test("starts the reply with a summary once the prompt reaches the trigger", async () => {
    const { server, create } = setUp();
    server.always(toolCall("weather"));
    expect(typesIn(await create(withEdit([long(49_000)])))).toEqual(["thinking", "tool_use"]);
    const reply = await create(withEdit([long(50_000)]));
    expect(typesIn(reply)).toEqual(["compaction", "thinking", "tool_use"]);
    expect(reply.usage.iterations.map(({ type }) => type)).toEqual(["compaction", "message"]);
    expect(reply.usage.iterations[0].input_tokens).toBeGreaterThan(50_000);
    expect(reply.usage.input_tokens).toBeLessThan(1000);
    for (const before of [[long(50_000)], []]) {
      expect(typesIn(await create(withEdit([...before, ...roundOf(reply)])))).toEqual(["thinking", "tool_use"]);
    }
  });

  test("pauses after the summary when asked to, without using a reply", async () => {
    const { server, create } = setUp();
    server.reply("Done.");
    const pausing = (...messages) => create(withEdit(messages, { pause_after_compaction: true }));
    const paused = await pausing(long(50_000));
    expect([typesIn(paused), paused.stop_reason]).toEqual([["compaction"], "compaction"]);
    expect((await pausing(long(50_000), asMessage(paused))).content.at(-1).text).toBe("Done.");
  });
});
