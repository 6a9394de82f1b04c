import { expect, test } from "vitest";
import { apiError } from "../../src/testing/index.js";
import { base, setUp } from "./support.js";

const item = (custom_id, fields) => ({ custom_id, params: { ...base, ...fields } });

async function listOf(iterable) {
  const all = [];
  for await (const each of await iterable) all.push(each);
  return all;
}

test("items are checked one by one, and the valid ones take scripted replies", async () => {
  const { server, client } = setUp();
  server.reply(({ body }) => `For ${body.model}.`).reply(apiError(529));
  const forced = { model: "claude-opus-5-6", tool_choice: { type: "any" } };
  const requests = [item("forced", forced), item("good"), item("streamed", { stream: true }), item("busy")];
  const { batches } = client.messages;
  const batch = await batches.create({ requests });
  expect(batch).toMatchObject({
    processing_status: "in_progress",
    request_counts: { processing: 4 },
    results_url: null,
  });
  expect(await batches.retrieve(batch.id)).toMatchObject({
    processing_status: "ended",
    request_counts: { processing: 0, succeeded: 1, errored: 3 },
  });
  expect(await listOf(batches.results(batch.id))).toMatchObject([
    {
      custom_id: "forced",
      result: { type: "errored", error: { error: { message: expect.stringContaining("not supported") } } },
    },
    { result: { message: { content: [{ text: "For claude-haiku-4-5." }], usage: { service_tier: "batch" } } } },
    { result: { error: { error: { type: "invalid_request_error" } } } },
    { result: { error: { error: { type: "overloaded_error" } } } },
  ]);
});

test.each([
  [[], "from 1 to 100000 items"],
  [[item("a b")], "requests.0.custom_id: String should match pattern"],
  [[item("a"), item("a")], "requests.1.custom_id: Each custom_id must be unique"],
  [[{ custom_id: "a" }], "requests.0.params is missing"],
])("envelope %# fails the whole batch", async (requests, message) => {
  await expect(setUp().client.messages.batches.create({ requests })).rejects.toThrow(message);
});

test("a batch can be canceled until it has ended, and deleted afterward", async () => {
  const { batches } = setUp().client.messages;
  const { id } = await batches.create({ requests: [item("a")] });
  await expect(batches.delete(id)).rejects.toMatchObject({ status: 400 });
  expect((await batches.cancel(id)).processing_status).toBe("canceling");
  expect(await listOf(batches.results(id))).toEqual([{ custom_id: "a", result: { type: "canceled" } }]);
  await expect(batches.cancel(id)).rejects.toMatchObject({ status: 400 });
  await batches.delete(id);
  await expect(batches.retrieve(id)).rejects.toMatchObject({ status: 404 });
});

test("batches are listed newest first, page by page", async () => {
  const { batches } = setUp().client.beta.messages;
  const ids = [];
  for (let count = 0; count < 5; count++) ids.unshift((await batches.create({ requests: [item("a")] })).id);
  expect((await listOf(batches.list({ limit: 2 }))).map(({ id }) => id)).toEqual(ids);
  expect((await batches.list({ before_id: ids[3], limit: 2 })).data.map(({ id }) => id)).toEqual(ids.slice(1, 3));
});

test("results_url has the address by which the client knows the server", async () => {
  const { server, client } = setUp();
  const { id } = await client.messages.batches.create({ requests: [item("only")] });
  const path = `/v1/messages/batches/${id}`;
  const headers = { "anthropic-version": "2023-06-01", host: "localhost:18788" };
  const response = await server.fetch(`http://127.0.0.1:9${path}`, { headers });
  expect((await response.json()).results_url).toBe(`http://localhost:18788${path}/results`);
});
