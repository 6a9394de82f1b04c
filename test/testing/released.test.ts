import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { setUp } from "./support.js";

// Version 0.1.0 made these files. Users have such files too, so they must never be regenerated.
const read = (name) => readFileSync(new URL(`released/${name}`, import.meta.url), "utf8");

test("a script file gives the same responses as in the first release", async () => {
  const { post } = setUp();
  await post({}, { path: "/_toolmend/replies", body: read("script.json") });
  for (const line of read("script-responses.jsonl").trim().split("\n")) {
    const response = await post();
    const { usage: _, ...body } = await response.json();
    expect([response.status, body]).toEqual(JSON.parse(line));
  }
});

test("signatures from the first release are still verified", async () => {
  const { create } = setUp({ refuseDoubtful: true });
  const request = JSON.parse(read("signed-request.json"));
  await create(request);
  await expect(create({ ...request, system: "Other." })).rejects.toThrow("bound to a different conversation");
});
