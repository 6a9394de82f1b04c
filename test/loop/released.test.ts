import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { tool } from "../../src/index.js";
import { toolsWith } from "./fixtures/released-tools.mjs";
import { setUp } from "./support.js";

const stored = JSON.parse(readFileSync(new URL("fixtures/released-history.json", import.meta.url), "utf8"));
const messages = [...stored.messages, { role: "user", content: "Thanks." }];

test("a history from release 0.1.0 goes on unchanged, with the same tools and all of its thinking", async () => {
  const { server, run, statuses } = setUp();
  const onRefund = vi.fn();
  server.reply("You are welcome.");
  await run({ messages, tools: toolsWith(tool, onRefund) });
  const [{ body }] = server.requests;
  expect(JSON.stringify([body.messages, body.tools])).toBe(JSON.stringify([messages, stored.tools]));
  expect(statuses()).toEqual([200]);
  expect(onRefund).not.toHaveBeenCalled();
});
