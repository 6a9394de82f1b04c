import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import Anthropic from "@anthropic-ai/sdk";
import { expect, onTestFinished, test } from "vitest";
import { CLI, folderWith, toolmend } from "../support/cli.js";
import { base } from "./support.js";

async function start(...args) {
  const child = spawn(process.execPath, [CLI, "mock", "--port", "0", ...args]);
  onTestFinished(() => child.kill("SIGKILL"));
  const remarks = text(child.stderr);
  const [baseURL] = /http:\/\/127\.0\.0\.1:\d+/.exec(await once(child.stdout, "data"));
  return { child, remarks, client: new Anthropic({ baseURL, apiKey: "dummy" }) };
}

test.each(["SIGINT", "SIGTERM"])("it answers with no script, logs a rejection, and stops on %s", async (signal) => {
  const { child, remarks, client } = await start();
  expect((await client.messages.create(base)).stop_reason).toBe("end_turn");
  await expect(client.messages.create({ ...base, messages: [] })).rejects.toMatchObject({ status: 400 });
  child.kill(signal);
  expect(await once(child, "exit")).toEqual([0, null]);
  expect(await remarks).toBe("POST /v1/messages: 400 (messages/count) messages: at least one message is required\n");
});

test("it follows a script file as people save it", async () => {
  const script = `\ufeff{ // Busy at first.\r
    "replies": [{ "error": { "status": 529, "retryAfter": 0.001 } }, ["Looking.", { "type": "tool_use", "name": "clock" }],],\r
    "always": "Done." }`;
  const { client } = await start("--script", join(folderWith({ "script.json": script }), "script.json"));
  expect((await client.messages.create(base)).content).toMatchObject([{ text: "Looking." }, { name: "clock" }]);
  expect((await client.messages.create(base)).content).toMatchObject([{ text: "Done." }]);
});

test("it replays a log, warns on standard error, and returns to its script after a reset", async () => {
  const response = { id: "msg_1", content: [{ type: "text", text: "Recorded." }], stop_reason: "end_turn" };
  const folder = folderWith({
    "log.jsonl": `${JSON.stringify({ request: base, response })}\n`,
    "script.json": JSON.stringify([{ type: "tool_use", name: "wether" }]),
  });
  const { child, remarks, client } = await start(
    "--script",
    join(folder, "script.json"),
    "--replay",
    join(folder, "log.jsonl"),
  );
  const next = async () => (await client.messages.create(base)).content[0];
  expect([await next(), await next()]).toMatchObject([{ name: "wether" }, { text: "Recorded." }]);
  await fetch(`${client.baseURL}/_toolmend/reset`, { method: "POST" });
  expect(await next()).toMatchObject({ name: "wether" });
  child.kill();
  expect(await remarks).toContain('calls the tool "wether"');
});

test.each([
  ["missing.jsonl", "cannot read missing.jsonl: no such file"],
  ["notes.txt", "notes.txt: The log has no response"],
])("it does not start with the log %s", async (name, message) => {
  const cwd = folderWith({ "notes.txt": "Hello" });
  const outcome = await toolmend(["mock", "--port", "0", "--replay", name], { cwd });
  expect(outcome).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
});

test.each([
  [["Fine.", { text: "Hi" }], /script\.json: reply 2: .* is not a part of a reply/],
  [{ reply: [] }, /found the key "reply"/],
])("it names the mistake in %j", async (script, message) => {
  const cwd = folderWith({ "script.json": script });
  const outcome = await toolmend(["mock", "--port", "0", "--script", "script.json"], { cwd });
  expect(outcome).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(message) });
});
