import { AnthropicBedrock } from "@anthropic-ai/bedrock-sdk";
import { BedrockRuntimeClient, InvokeModelWithResponseStreamCommand } from "@aws-sdk/client-bedrock-runtime";
import { NodeHttpHandler } from "@smithy/node-http-handler";
import { expect, onTestFinished, test } from "vitest";
import { fault, mockApi, toolCall } from "../../src/testing/index.js";
import { base } from "./support.js";

const model = "us.anthropic.claude-opus-5-6";

async function awsClient(server) {
  const { url, close } = await server.listen();
  onTestFinished(() => close());
  return new BedrockRuntimeClient({
    endpoint: url,
    region: "us-east-1",
    credentials: { accessKeyId: "dummy", secretAccessKey: "dummy" },
    requestHandler: new NodeHttpHandler(),
    maxAttempts: 1,
  });
}

test("Anthropic's Bedrock client reads the binary stream", async () => {
  const server = mockApi().reply("Looking.", toolCall("weather", { city: "Tromsø" }));
  const { baseURL, fetch } = server.clientOptions;
  const client = new AnthropicBedrock({ baseURL, fetch, awsRegion: "us-east-1", awsAccessKey: "a", awsSecretKey: "b" });
  const { content } = await client.messages.stream({ ...base, model }).finalMessage();
  expect(content).toMatchObject([{ type: "thinking" }, { text: "Looking." }, { input: { city: "Tromsø" } }]);
  expect(server.requests[0].url).toMatch(/invoke-with-response-stream$/);
});

test("AWS's client reads events, an error in mid-stream, and a rejection", async () => {
  const server = mockApi()
    .reply("Cold.")
    .reply("Cold.", fault({ errorAfterEvents: 3 }));
  const client = await awsClient(server);
  async function eventTypes(fields) {
    const body = JSON.stringify({ ...base, model: undefined, anthropic_version: "bedrock-2023-05-31", ...fields });
    const response = await client.send(new InvokeModelWithResponseStreamCommand({ modelId: model, body }));
    const types = [];
    for await (const { chunk } of response.body) types.push(JSON.parse(new TextDecoder().decode(chunk.bytes)).type);
    return types;
  }
  expect((await eventTypes()).at(-1)).toBe("message_stop");
  await expect(eventTypes()).rejects.toThrow("Overloaded");
  await expect(eventTypes({ messages: [] })).rejects.toMatchObject({
    name: "ValidationException",
    message: "messages: at least one message is required",
  });
});
