import { Readable } from "node:stream";
import { createAnthropic } from "@ai-sdk/anthropic";
import { AnthropicBedrock } from "@anthropic-ai/bedrock-sdk";
import Anthropic from "@anthropic-ai/sdk";
import { AnthropicVertex } from "@anthropic-ai/vertex-sdk";
import {
  BedrockRuntimeClient,
  InvokeModelCommand,
  InvokeModelWithResponseStreamCommand,
} from "@aws-sdk/client-bedrock-runtime";
import { ChatAnthropic } from "@langchain/anthropic";
import { context, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { generateText, stepCountIs, streamText, tool } from "ai";
import { afterAll, beforeEach, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { MessageAssembler } from "../../src/api/stream-assemble.js";
import { middleware, wrapFetch } from "../../src/index.js";
import { mockApi, toolCall } from "../../src/testing/index.js";
import { FORMS, forced, labelsOf, statusesOf, typesOf, unanswered } from "./setup.js";

const server = mockApi();
const listening = await server.listen();
afterAll(() => listening.close());
beforeEach(() => server.reset());

globalThis.AI_SDK_LOG_WARNINGS = false;

const requiring = { "x-toolmend-tool-choice": "any" };
const quiet = { log: false };
const oslo = toolCall("get_weather", { city: "Oslo" });
const city = z.object({ city: z.string() });

// Every credential is given, so that no client goes looking for one.
const bedrock = (options) =>
  new AnthropicBedrock({
    baseURL: listening.url,
    apiKey: null,
    awsRegion: "us-east-1",
    awsAccessKey: "dummy",
    awsSecretKey: "dummy",
    ...options,
  });
const vertex = (options) =>
  new AnthropicVertex({
    baseURL: `${listening.url}/v1`,
    region: "global",
    projectId: "dummy",
    authClient: { getRequestHeaders: async () => new Headers({ authorization: "Bearer dummy" }) },
    ...options,
  });
const official = (options) => new Anthropic({ baseURL: listening.url, apiKey: "dummy", ...options });

describe.each(FORMS)("%s", (form) => {
  const ask = ({ messages }, request) =>
    form === "plain" ? messages.create(request) : messages.stream(request).finalMessage();

  test.each([
    ["the official SDK with middleware", () => official({ middleware: [middleware(quiet)] }), forced.model],
    ["the official SDK with wrapFetch", () => official({ fetch: wrapFetch(fetch, quiet) }), forced.model],
    ["Bedrock with middleware", () => bedrock({ middleware: [middleware(quiet)] }), `us.anthropic.${forced.model}`],
    ["Vertex with middleware", () => vertex({ middleware: [middleware(quiet)] }), forced.model],
    ["Vertex with wrapFetch", () => vertex({ fetch: wrapFetch(fetch, quiet) }), forced.model],
  ])("%s gets its history mended and its call made", async (_, make, model) => {
    server.reply("No.").reply("Looking.", oslo);
    const reply = await ask(make(), { ...forced, model, messages: unanswered.messages });
    expect(reply.content).toMatchObject([{ type: "tool_use", input: { city: "Oslo" } }]);
    expect(statusesOf(server)).toEqual([200, 200]);
  });

  test("wrapFetch never edits a body that Bedrock's client has signed", async () => {
    const events = [];
    const client = bedrock({ fetch: wrapFetch(fetch, { ...quiet, onEvent: (event) => events.push(event) }) });
    await expect(ask(client, unanswered)).rejects.toMatchObject({ status: 400 });
    expect(server.requests.map(({ body }) => body.messages)).toEqual([unanswered.messages]);
    expect(labelsOf(events)).toEqual(["found=pairing/missing-result", "bypassed=signed-body"]);
  });

  describe("the Vercel AI SDK", () => {
    const required = (id, headers = {}) => {
      const anthropic = createAnthropic({
        baseURL: `${listening.url}/v1`,
        apiKey: "dummy",
        fetch: wrapFetch(fetch, quiet),
      });
      const options = {
        model: anthropic(id),
        maxOutputTokens: 4096,
        prompt: "Weather in Oslo?",
        tools: { get_weather: tool({ inputSchema: city }) },
        toolChoice: "required",
        headers,
      };
      return form === "plain" ? generateText(options) : streamText({ ...options, onError: () => {} });
    };

    // On Opus 5.5 it sends auto by itself.
    test.each([
      ["claude-opus-5-6", {}],
      ["claude-opus-5-5", requiring],
    ])("gets its required call on %s", async (id, headers) => {
      server.reply("No.").reply("Looking.", oslo);
      const result = await required(id, headers);
      expect(await result.toolCalls).toMatchObject([{ toolName: "get_weather", input: { city: "Oslo" } }]);
      expect(await result.text).toBe("");
      expect(server.requests[0].headers).not.toMatchObject(requiring);
    });

    // Its base URL has no /v1 here, as when it comes from ANTHROPIC_BASE_URL.
    test.each(["claude-opus-5-5", "claude-haiku-4-5"])("forces only the first step of an agent on %s", async (id) => {
      if (id === "claude-opus-5-5") server.reply("No.");
      server.reply(oslo).reply("It is cold.");
      const options = {
        model: createAnthropic({ baseURL: listening.url, apiKey: "dummy", fetch: wrapFetch(fetch, quiet) })(id),
        maxOutputTokens: 4096,
        prompt: "Weather in Oslo?",
        tools: { get_weather: tool({ inputSchema: city, execute: () => "4 C" }) },
        stopWhen: stepCountIs(5),
        headers: { "x-toolmend-tool-choice": "first-step" },
      };
      const result = await (form === "plain" ? generateText(options) : streamText(options));
      expect(await result.text).toBe("It is cold.");
      expect((await result.steps).map(({ toolCalls }) => toolCalls.length)).toEqual([1, 0]);
      const choices = server.requests.map(({ body }) => body.tool_choice.type);
      expect(choices).toEqual(id === "claude-opus-5-5" ? ["auto", "auto", "auto"] : ["any", "auto"]);
    });

    test("does not retry a call that failed", async () => {
      server.always("No.");
      await expect(async () => (await required("claude-opus-5-6")).toolCalls).rejects.toThrow();
      expect(server.requests).toHaveLength(3);
    });
  });

  describe("LangChain's withStructuredOutput", () => {
    const extract = (fields = {}, defaultHeaders = {}) =>
      new ChatAnthropic({
        model: "claude-opus-5-6",
        apiKey: "dummy",
        anthropicApiUrl: listening.url,
        maxTokens: 4096,
        streaming: form === "streamed",
        clientOptions: { fetch: wrapFetch(fetch, quiet), defaultHeaders },
        ...fields,
      })
        .withStructuredOutput(city, { name: "get_weather", method: "functionCalling", includeRaw: true })
        .invoke("Weather in Oslo?");

    test("gets its object while thinking, where it forces no call by itself", async () => {
      const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
      server.reply("No.").reply(oslo);
      expect((await extract({ thinking: { type: "adaptive" } }, requiring)).parsed).toEqual({ city: "Oslo" });
      warn.mockRestore();
    });

    test("gets its object", async () => {
      server.reply("No.").reply("Looking.", oslo);
      const { parsed, raw } = await extract();
      expect(parsed).toEqual({ city: "Oslo" });
      expect(raw.usage_metadata.input_tokens).toBe(
        server.requests.reduce((sum, { response }) => sum + response.usage.input_tokens, 0),
      );
    });

    test("does not retry a call that failed", async () => {
      server.always("No.");
      await expect(extract()).rejects.toThrow("could not get the call");
      expect(server.requests).toHaveLength(3);
    });
  });

  test("OpenTelemetry gets span events, without the conversation's words", async () => {
    const exporter = new InMemorySpanExporter();
    const provider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
    context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
    trace.setGlobalTracerProvider(provider);
    server.reply("No.").reply(oslo);
    await trace.getTracer("app").startActiveSpan("turn", async (span) => {
      await ask(official({ middleware: [middleware(quiet)] }), { ...forced, messages: unanswered.messages });
      span.end();
    });
    trace.disable();
    context.disable();

    const events = exporter.getFinishedSpans().flatMap((span) => span.events);
    expect(
      events.filter(({ name }) => name.startsWith("toolmend")).map(({ name, attributes }) => [name, attributes]),
    ).toEqual([
      ["toolmend.repaired", { "toolmend.cause": "pairing/missing-result", "toolmend.path": "messages.1.content.0" }],
      ["toolmend.emulated", { "toolmend.cause": "forced-call" }],
      ["toolmend.retried", { "toolmend.cause": "no-call", "toolmend.attempt": 1 }],
    ]);
  });
});

describe.each([
  ["plain", InvokeModelCommand],
  ["streamed", InvokeModelWithResponseStreamCommand],
])("AWS's client with an API key, %s", (form, Command) => {
  async function invoke(request) {
    const repairingFetch = wrapFetch(fetch, quiet);
    const client = new BedrockRuntimeClient({
      endpoint: listening.url,
      region: "us-east-1",
      token: { token: "dummy" },
      authSchemePreference: ["httpBearerAuth"],
      credentials: { accessKeyId: "dummy", secretAccessKey: "dummy" },
      requestHandler: {
        async handle({ path, method, headers, body }) {
          const response = await repairingFetch(listening.url + path, { method, headers, body });
          const fields = { statusCode: response.status, headers: Object.fromEntries(response.headers) };
          return { response: { ...fields, body: Readable.fromWeb(response.body) } };
        },
      },
    });
    const body = JSON.stringify({ ...request, model: undefined, anthropic_version: "bedrock-2023-05-31" });
    const output = await client.send(new Command({ modelId: `us.anthropic.${request.model}`, body }));
    const parse = (bytes) => JSON.parse(new TextDecoder().decode(bytes));
    if (form === "plain") return parse(output.body);
    const assembler = new MessageAssembler();
    for await (const { chunk } of output.body) assembler.add(parse(chunk.bytes));
    return assembler.message;
  }
  const dotted = { ...forced, tools: [{ ...forced.tools[0], name: "weather.get" }] };

  test.each([
    [undefined, ["thinking", "tool_use"]],
    [{ type: "any" }, ["tool_use"]],
  ])("gets a renamed tool's call under %j", async (tool_choice, types) => {
    if (tool_choice) server.reply("No.");
    server.reply(toolCall("weather_get", { city: "Oslo" }));
    const { content } = await invoke({ ...dotted, tool_choice });
    expect(typesOf(content)).toEqual(types);
    expect(content.at(-1)).toMatchObject({ name: "weather.get", input: { city: "Oslo" } });
  });

  test("can read the error for a call that failed", async () => {
    server.always("No.");
    const message = expect.stringContaining("could not get the call");
    await expect(invoke(forced)).rejects.toMatchObject({ name: "ValidationException", message });
  });
});
