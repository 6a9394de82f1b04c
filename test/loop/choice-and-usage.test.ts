import { expect, test } from "vitest";
import { fitsChoice, meetsChoice } from "../../src/api/tool-choice.js";
import { addUsage } from "../../src/api/usage.js";

const call = (name, fields = {}) => ({ type: "tool_use", id: "toolu_1", name, input: {}, ...fields });
const text = { type: "text", text: "No." };

test.each([
  [{ type: "auto" }, [text], true],
  [{ type: "none" }, [], true],
  [{ type: "any" }, [text], false],
  [{ type: "any" }, [text, call("a")], true],
  [{ type: "any" }, [call("web_search", { type: "server_tool_use" })], true],
  [{ type: "tool", name: "a" }, [call("b")], false],
  [{ type: "tool", name: "a" }, [call("b"), call("a")], true],
  [{ type: "tool", name: "key" }, [call("key", { toolset_name: "computer" })], false],
])("%j is met by %j: %s", (choice, content, met) => {
  expect(meetsChoice(choice, content)).toBe(met);
});

test("no call fits none", () => {
  expect(fitsChoice({ type: "none" }, call("a"))).toBe(false);
  expect(fitsChoice({}, call("a"))).toBe(true);
});

test("usage adds counts at any depth, joins lists and keeps the later label", () => {
  const first = { input_tokens: 3, cache: null, tools: { searches: 1 }, iterations: [1], tier: "a", geo: "us" };
  const second = { input_tokens: 4, cache: null, tools: { searches: 2 }, iterations: [2], tier: "b", geo: null };
  expect(addUsage(addUsage(undefined, first), second)).toEqual({
    input_tokens: 7,
    cache: null,
    tools: { searches: 3 },
    iterations: [1, 2],
    tier: "b",
    geo: "us",
  });
});
