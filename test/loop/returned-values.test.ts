import { Readable } from "node:stream";
import { runInNewContext } from "node:vm";
import { expect, test, vi } from "vitest";
import { toolCall } from "../../src/testing/index.js";
import { define, never, resultsOf, setUp } from "./support.js";

async function resultOf(handler, options = {}) {
  const { server, run } = setUp();
  server.reply(toolCall("give")).reply("Done.");
  const [{ content, is_error }] = resultsOf(await run({ tools: [define("give", handler)] }, options));
  return { content, is_error };
}

function* generate(yields, returned?) {
  yield* yields;
  return returned;
}

async function* generateLater(yields, returned?) {
  return yield* generate(yields, returned);
}

class Account {
  #balance = 5;
  get balance() {
    return this.#balance;
  }
}

test.each([
  ["a generator's return value", () => generate(["Working"], { id: 1 }), '{"id":1}'],
  ["an async generator's return value", () => generateLater(["Working"], "Done"), "Done"],
  ["the only yielded value", () => generateLater(["Done"]), "Done"],
  ["all yielded values", () => generate(["a", { b: 1 }]), '["a",{"b":1}]'],
  ["an iterator", () => new Set(["a", "b"]).values(), '["a","b"]'],
  ["a Response", () => Response.json({ id: 1 }), '{"id":1}'],
  ["a Blob", () => new Blob(["Tromsø"]), "Tromsø"],
  ["an ArrayBuffer", () => new TextEncoder().encode("Tromsø").buffer, "Tromsø"],
  ["a web stream", () => new Response("Tromsø").body, "Tromsø"],
  ["a Node stream", () => Readable.from([Buffer.from([0xc3]), Buffer.from([0xb8])]), "ø"],
  ["a list of promises", () => [1, 2].map(async (each) => each), "[1,2]"],
  ["Headers", () => new Headers({ a: "1" }), '[["a","1"]]'],
  ["a RegExp", () => ({ pattern: /a+/g }), '{"pattern":"/a+/g"}'],
  [
    "an error inside data",
    () => [{ error: new RangeError("Far") }],
    '[{"error":{"name":"RangeError","message":"Far"}}]',
  ],
  ["a promise inside data", () => ({ a: 1, b: never() }), '{"a":1,"b":"[Promise, which has no JSON form]"}'],
  ["an empty object of another realm", () => runInNewContext("({ a: {} })"), '{"a":{}}'],
  ["a Date", () => new Date(0), '"1970-01-01T00:00:00.000Z"'],
])("the model gets %s", async (_, handler, content) => {
  expect(await resultOf(handler)).toEqual({ content, is_error: undefined });
});

test.each([
  ["an Error", () => new Error("Card declined"), "The tool failed: Card declined"],
  ["an Error of another realm", () => runInNewContext("new Error('Card declined')"), "Card declined"],
  ["an Error from a generator", () => generate([], new Error("Card declined")), "Card declined"],
  ["a failed Response", () => new Response("No such order", { status: 404 }), "HTTP 404. No such order"],
  ["binary data", () => new Response(new Uint8Array([137, 0, 1])), "binary data"],
  ["a function", () => () => 1, "Function has no JSON form"],
  ["an object that hides its state", () => new Account(), "Account has no JSON form"],
  ["a WeakMap", () => new WeakMap(), "WeakMap has no JSON form"],
  ["a generator without an end", () => generate({ [Symbol.iterator]: () => ({ next: () => ({}) }) }), "was stopped"],
])("%s becomes an error result", async (_, handler, words) => {
  expect(await resultOf(handler)).toEqual({ content: expect.stringContaining(words), is_error: true });
});

test("a generator that times out is closed", async () => {
  const cleanUp = vi.fn();
  async function* poll() {
    try {
      for (;;) yield await new Promise((resolve) => setTimeout(resolve, 2));
    } finally {
      cleanUp();
    }
  }
  expect((await resultOf(poll, { timeoutMs: 10 })).content).toContain("timed out");
  await vi.waitFor(() => expect(cleanUp).toHaveBeenCalled());
});
