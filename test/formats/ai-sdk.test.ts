import { describe, expect, test } from "vitest";
import { repairMessages } from "../../src/index.js";
import { folderWith, toolmend } from "../support/cli.js";
import { CLIENTS } from "./ai-sdk-clients.js";
import { model, STEP, ui } from "./ai-sdk-parts.js";

const approval = (approved) => ({ approval: { id: "ap", approved } });
const inUi = (...parts) => [ui.user("Weather?"), ui.assistant(...parts), ui.user("Go on.")];
const inModel = (...messages) => [model.user("Weather?"), ...messages, model.user("Go on.")];
const called = model.assistant(model.call("a"));

// The last column lists the versions in which the stored messages fail.
const STORED = [
  ["input-streaming", inUi("Hm.", ui.tool("a", "input-streaming")), []],
  ["input-available", inUi(ui.tool("a", "input-available")), [6, 7]],
  ["approval-requested", inUi("Hm.", ui.tool("a", "approval-requested", { approval: { id: "ap" } })), [6]],
  ["approved, never run", inUi(ui.tool("a", "approval-responded", approval(true))), [6, 7]],
  ["denied", inUi(ui.tool("a", "approval-responded", approval(false))), [6]],
  [
    "an error without input",
    inUi(ui.tool("a", "output-error", { input: undefined, rawInput: "{", errorText: "Bad." })),
    [6],
  ],
  ["a server call without a result", inUi(ui.search("srvtoolu_a")), [6, 7]],
  ["a duplicate id", inUi(ui.done("a"), ui.done("a", "5 C")), [6, 7]],
  ["a foreign id", inUi(ui.done("functions.weather:0")), [6, 7]],
  ["blank text", inUi(" "), [6, 7]],
  ["unsigned reasoning and empty text", inUi({ type: "reasoning", text: "Hm." }, "", "Cold."), []],
  ["a sound turn", inUi(STEP, ui.done("a"), STEP, "Cold."), []],
  ["an orphan result", inModel(model.assistant("Hm."), model.tool(model.result("a"))), [6, 7]],
  ["a duplicate result", inModel(called, model.tool(model.result("a"), model.result("a", "5 C"))), [6, 7]],
  ["a missing result", inModel(called), [6, 7]],
  ["a late result", inModel(called, model.user("Hurry."), model.tool(model.result("a"))), [6, 7]],
];

describe.each(CLIENTS)("ai $version", ({ version, send }) => {
  test.each(STORED)("%s", async (_, messages, failsIn) => {
    expect((await send(messages)).outcome === "accepted").toBe(!failsIn.includes(version));
    expect((await send(repairMessages(messages).messages)).outcome).toBe("accepted");
  });

  test("an approved call at the end stays, and the SDK runs it", async () => {
    const messages = [ui.user("Weather?"), ui.assistant(ui.tool("a", "approval-responded", approval(true)))];
    expect(repairMessages(messages).messages).toBe(messages);
    expect((await send(messages, { needsApproval: true })).executed).toHaveLength(1);
  });
});

test.each([
  ["waits for approval", ui.tool("a", "approval-requested", { approval: { id: "ap" } })],
  ["waits for the client's output", ui.tool("a", "input-available")],
  ["is done", ui.done("a")],
])("a last call that %s stays", (_, part) => {
  const messages = [ui.user("Weather?"), ui.assistant(part)];
  expect(repairMessages(messages).messages).toBe(messages);
});

test("check and fix read a file of UIMessages", async () => {
  const messages = inUi(ui.tool("a", "input-available"));
  const cwd = folderWith({ "chat.json": messages });
  expect(await toolmend(["check", "chat.json"], { cwd })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("1.parts.0"),
  });
  expect(JSON.parse((await toolmend(["fix", "chat.json"], { cwd })).stdout)).toEqual(repairMessages(messages).messages);
});
