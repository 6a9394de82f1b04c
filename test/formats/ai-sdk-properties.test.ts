import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { repairMessages } from "../../src/index.js";
import { deepFreeze, errorsIn } from "../support/values.js";
import { CLIENTS } from "./ai-sdk-clients.js";
import { model, STEP, ui } from "./ai-sdk-parts.js";
import { repairText } from "./support.js";

const RUNS = { seed: 14, numRuns: 400 };

// Few ids, so that they collide. Each MARK gets a number of its own, and must reach the model.
const id = fc.constantFrom("a", "b", "c", "call.1");
const text = fc.constantFrom("MARK", "MARK", "MARK", "", " \n");
const reasoning = fc.constantFrom("s1", "s2", undefined);
const listOf = (...parts) => fc.array(fc.oneof(...parts), { minLength: 1, maxLength: 4 });
const oneOf = (...builders) => fc.tuple(fc.constantFrom(...builders), id).map(([build, each]) => build(each));

const uiToolPart = oneOf(
  (each) => ui.done(each, "MARK"),
  (each) => ui.done(each, { value: "MARK" }),
  (each) => ui.tool(each, "input-streaming"),
  (each) => ui.tool(each, "input-available"),
  (each) => ui.tool(each, "approval-requested", { approval: { id: `for_${each}` } }),
  (each) => ui.tool(each, "approval-responded", { approval: { id: `for_${each}`, approved: true } }),
  (each) => ui.tool(each, "approval-responded", { approval: { id: `for_${each}`, approved: false } }),
  (each) => ui.tool(each, "output-error", { input: "{", errorText: "MARK" }),
  (each) => ui.tool(each, "output-error", { errorText: "" }),
  (each) => ui.search(`srvtoolu_${each.at(-1)}`),
);
const uiMessage = fc.oneof(
  listOf(text).map((parts) => ui.user(...parts)),
  listOf(text, fc.constant(STEP), reasoning.map(ui.reasoning), uiToolPart, uiToolPart).map((parts) =>
    ui.assistant(...parts),
  ),
);

const modelCall = oneOf(
  (each) => [model.call(each)],
  (each) => [model.call(each, { input: "{" })],
  (each) => [model.call(each), model.request(each)],
  (each) => [model.search(`srvtoolu_${each.at(-1)}`)],
);
const modelResult = oneOf(
  (each) => model.result(each, "MARK"),
  (each) => model.result(each, { value: "MARK" }, "json"),
  (each) => model.result(each, "MARK", "error-text"),
  (each) => model.result(each, "", "error-text"),
  (each) => model.result(each, [{ type: "text", text: "MARK" }], "content"),
  (each) => model.response(each, true),
  (each) => model.response(each, false),
);
const modelMessage = fc.oneof(
  listOf(text).map((parts) => model.user(...parts)),
  fc.record({ role: fc.constantFrom("user", "assistant"), content: text }),
  listOf(text, reasoning.map(model.reasoning), modelCall, modelCall).map((parts) => model.assistant(...parts.flat())),
  listOf(modelResult).map((parts) => model.tool(...parts)),
);

function numbered(messages) {
  let count = 0;
  return deepFreeze(JSON.parse(JSON.stringify(messages).replaceAll("MARK", () => `<mark ${count++}>`)));
}

const marksIn = (value) => [...new Set(JSON.stringify(value).match(/<mark \d+>/g))].sort();

describe.each([
  ["UIMessage", uiMessage, ui],
  ["ModelMessage", modelMessage, model],
])("any list of %ss", (_, message, { user, assistant }) => {
  // A list of plain text does not show its format.
  const first = user({ type: "text", text: "Weather?", providerOptions: {} });
  const history = fc.array(message, { maxLength: 6 }).map((messages) => numbered([first, ...messages, user("Go on.")]));

  test("is accepted after its repair, with every text and every output", () =>
    fc.assert(
      fc.asyncProperty(history, async (messages) => {
        const repaired = repairMessages(messages);
        expect(errorsIn(repaired.findings)).toEqual([]);
        for (const { send } of CLIENTS) {
          const { outcome, sent } = await send(repaired.messages);
          expect(outcome).toBe("accepted");
          expect(marksIn(sent)).toEqual(marksIn(messages));
        }
      }),
      RUNS,
    ));

  test("gets the same repair as text, and no second repair", () =>
    fc.assert(
      fc.property(history, (messages) => {
        const repaired = repairMessages(messages).messages;
        expect(repairMessages(repaired).messages).toBe(repaired);
        expect(JSON.parse(repairText(JSON.stringify({ messages }), { part: "messages" })).messages).toEqual(repaired);
      }),
      RUNS,
    ));

  test("keeps its repaired prefix when it grows", () =>
    fc.assert(
      fc.property(history, fc.array(message, { maxLength: 3 }), (messages, later) => {
        const before = repairMessages(messages).messages;
        const after = repairMessages([...messages, assistant("Done."), ...later, user("More.")]).messages;
        expect(after.slice(0, before.length)).toEqual(before);
      }),
      RUNS,
    ));
});
