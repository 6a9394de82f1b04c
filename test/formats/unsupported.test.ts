import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { check, repair, repairMessages } from "../../src/index.js";
import { linesOf } from "../doctor/exchanges.js";
import { folderWith, toolmend } from "../support/cli.js";
import { requestWith } from "../support/values.js";

const model = "claude-sonnet-4-6";
const chat = [{ role: "user", content: "Weather in Oslo?" }];

// Each row has the format's name, a word of the advice, and a document.
const MESSAGE_LISTS = [
  [
    "LangChain",
    "wrapFetch",
    [{ lc: 1, type: "constructor", id: ["langchain_core", "messages", "HumanMessage"], kwargs: { content: "Hi" } }],
  ],
  ["LangChain", "wrapFetch", [{ type: "human", data: { content: "Hi" } }]],
  ["pydantic-ai", "proxy", [{ kind: "request", parts: [{ part_kind: "user-prompt", content: "Hi" }] }]],
  ["opencode", "toolmend run", [{ info: { role: "user" }, parts: [{ type: "text", text: "Hi" }] }]],
  ["Gemini", "Claude", [{ role: "user", parts: [{ text: "Hi" }] }]],
  ["OpenTelemetry", "--record", [{ role: "user", parts: [{ type: "text", content: "Hi" }] }]],
  [
    "AI SDK 4",
    "wrapFetch",
    [{ role: "assistant", content: "", toolInvocations: [{ state: "call", toolCallId: "a" }] }],
  ],
];

const OBJECTS = [
  ["opencode", "toolmend run", { info: { id: "ses_1" }, messages: [] }],
  ["Gemini", "Claude", { contents: [{ role: "user", parts: [{ text: "Hi" }] }] }],
  ["OpenAI Responses", "Claude", { model: "gpt-5", input: [{ type: "function_call", call_id: "a", name: "f" }] }],
  ["LiteLLM", "--record", { call_type: "acompletion", response_cost: 0.01, model, messages: chat, response: {} }],
  ["Langfuse", "--record", { id: "1", observations: [{ type: "GENERATION", model, input: chat }] }],
  ["LangSmith", "--record", { id: "1", run_type: "llm", inputs: { messages: chat } }],
  ["OpenTelemetry", "--record", { resourceSpans: [{ scopeSpans: [] }] }],
];

const LINES = [
  [
    "pi session",
    "toolmend run",
    linesOf({ type: "session", id: "1" }, { type: "message", id: "2", parentId: null, message: chat[0] }),
  ],
  ["Langfuse", "--record", linesOf({ type: "GENERATION", sessionId: "a", traceId: "b", model, input: chat })],
  ["LangSmith", "--record", linesOf({ id: "1", run_type: "llm" }, { id: "2", run_type: "tool" })],
];

describe.each([...MESSAGE_LISTS, ...OBJECTS, ...LINES])("a file of %s (%#)", (name, advice, document) => {
  test.each(["check", "fix --write", "doctor"])("is declined by name in %s, and left unchanged", async (command) => {
    const cwd = folderWith({ input: document });
    const before = readFileSync(join(cwd, "input"));
    const { code, stdout, stderr } = await toolmend([...command.split(" "), "input"], { cwd });
    expect(stderr).toContain(name);
    expect(stderr).toContain(advice);
    expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
    expect(readFileSync(join(cwd, "input"))).toEqual(before);
  });
});

test("doctor sends a bare request on to check", async () => {
  const { code, stderr } = await toolmend(["doctor", "-"], { input: JSON.stringify(requestWith()) });
  expect(stderr).toContain("Give it to toolmend check.");
  expect(code).toBe(2);
});

const declined = (name) => [{ rule: "format/unsupported", message: expect.stringContaining(name) }];

test.each(OBJECTS)("check and repair name a value of %s, and change nothing (%#)", (name, _, value) => {
  expect(check(value)).toMatchObject(declined(name));
  const { request, outcome } = repair(value, { unsafe: true, migrate: true });
  expect(request).toBe(value);
  expect(outcome).not.toBe("clean");
});

test.each(MESSAGE_LISTS)("repairMessages names a list of %s, and changes nothing (%#)", (name, _, list) => {
  const { messages, findings } = repairMessages(list, { unsafe: true });
  expect(messages).toBe(list);
  expect(findings).toMatchObject(declined(name));
});

test("a Messages request is not declined for a field that another format also has", () => {
  for (const field of ["observations", "run_type", "info", "contents"]) {
    expect(check(requestWith({ [field]: [] })).map(({ rule }) => rule)).not.toContain("format/unsupported");
  }
});

describe("an OpenAI chat body", () => {
  const call = { id: "a", type: "function", function: { name: "weather", arguments: "{}" } };
  const body = {
    model,
    max_tokens: 100,
    messages: [...chat, { role: "assistant", tool_calls: [call] }, { role: "tool", tool_call_id: "a", content: "4 C" }],
  };

  test("is not rewritten for an error of the OpenAI-compatible endpoint", () => {
    const refusal = '{"error":{"code":"invalid_request_error","message":"tool_calls.0.id: Field required"}}';
    const { request, findings } = repair(body, { refusal, unsafe: true });
    expect(request).toBe(body);
    expect(findings).toContainEqual(expect.objectContaining(declined("OpenAI-compatible endpoint")[0]));
  });

  test("is converted for an error of the Messages API", () => {
    const { request } = repair(body, { refusal: 'messages: Unexpected role "tool".', unsafe: true });
    expect(request.messages[2].content).toMatchObject([{ type: "tool_result", tool_use_id: "a" }]);
  });
});
