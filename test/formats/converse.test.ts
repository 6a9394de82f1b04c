import { BedrockRuntimeClient, ConverseCommand } from "@aws-sdk/client-bedrock-runtime";
import { NodeHttpHandler } from "@smithy/node-http-handler";
import { expect, test } from "vitest";
import { check, repair, repairMessages } from "../../src/index.js";
import { rawUpstream } from "../proxy/support.js";

const bytes = Uint8Array.from([0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a]);
const question = { role: "user", content: [{ text: "Weather?" }, { image: { format: "png", source: { bytes } } }] };
const call = { role: "assistant", content: [{ toolUse: { toolUseId: "tooluse_1", name: "weather", input: {} } }] };
const result = {
  role: "user",
  content: [{ toolResult: { toolUseId: "tooluse_1", content: [{ json: { celsius: 4 } }] } }],
};
const goOn = { role: "user", content: [{ text: "Go on." }] };
const toolConfig = { tools: [{ toolSpec: { name: "weather", inputSchema: { json: { type: "object" } } } }] };
const stuck = { modelId: "us.anthropic.claude-sonnet-4-6", messages: [question, call, goOn], toolConfig };

test("the AWS SDK signs and sends the repaired request, with its binary fields", async () => {
  const upstream = await rawUpstream();
  const client = new BedrockRuntimeClient({
    endpoint: upstream.url,
    region: "us-east-1",
    credentials: { accessKeyId: "dummy", secretAccessKey: "dummy" },
    requestHandler: new NodeHttpHandler(),
  });
  await client.send(new ConverseCommand(repair(stuck).request));
  const sent = JSON.parse(upstream.requests[0].body);
  expect(sent.messages[0].content[1].image.source.bytes).toBe(Buffer.from(bytes).toString("base64"));
  expect(sent.messages[2].content).toMatchObject([
    { toolResult: { toolUseId: "tooluse_1", status: "error" } },
    ...goOn.content,
  ]);
  expect(check(sent).filter(({ severity }) => severity === "error")).toEqual([]);
});

test("a list of Converse messages gets the same repair", () => {
  expect(repairMessages(stuck.messages).messages).toEqual(repair(stuck).request.messages);
});

test.each([
  ["a sound request", { ...stuck, messages: [question, call, result] }],
  ["another vendor's model", { ...stuck, modelId: "us.amazon.nova-pro-v1:0" }],
])("%s is left alone", (_, input) => {
  expect(repair(input, { unsafe: true }).request).toBe(input);
});

test("without toolConfig no tool is invented, and the unsafe fix keeps the output as text", () => {
  const input = { modelId: stuck.modelId, messages: [question, call, result] };
  expect(repair(input)).toMatchObject({ outcome: "partial", changes: [] });
  const { request, outcome } = repair(input, { unsafe: true });
  expect([outcome, request.toolConfig]).toEqual(["clean", undefined]);
  expect(request.messages[2].content.map(({ text }) => text).join("")).toContain('{"celsius":4}');
});
