import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, ROOT } from "../support/cli.js";
import { resultsOf } from "./support.js";

function setUpAgent() {
  const file = join(folderWith(), "chat.json");
  const command = ["--import", "./test/loop/fixtures/kill-at.mjs", "examples/approval.mjs", file];
  return {
    start: (args, KILL_AT = 0) =>
      spawnSync(process.execPath, [...command, ...args], { cwd: ROOT, env: { KILL_AT }, encoding: "utf8" }),
    effects: () => (existsSync(`${file}.log`) ? readFileSync(`${file}.log`, "utf8").trim().split("\n") : []),
    results: () => resultsOf({ messages: JSON.parse(readFileSync(file, "utf8")) }),
  };
}

test("the example asks for approval, and another process goes on", () => {
  const { start, effects } = setUpAgent();
  expect(start([]).stdout).toMatch(/^user: Order 1042 never came.\nrefund.*needs approval/);
  expect(effects()).toEqual(["ticket 1042"]);
  expect(start(["approve"]).stdout).toMatch(/assistant: Thank you.*\n$/);
  expect(effects()).toEqual(["ticket 1042", "refund 1042"]);
});

test("wherever the process is killed, no call runs twice, and the history tells the truth", () => {
  let kills = 0;
  for (; ; kills++) {
    const { start, effects, results } = setUpAgent();
    if (start(["approve"], kills + 1).signal !== "SIGKILL") break;
    expect(start(["approve"])).toMatchObject({ status: 0, stdout: expect.stringContaining("Thank you") });

    for (const [index, effect] of ["ticket 1042", "refund 1042"].entries()) {
      const runs = effects().filter((each) => each === effect).length;
      const { content } = results()[index];
      if (content === "Done.") expect(runs).toBe(1);
      else expect([content, runs <= 1]).toEqual([expect.stringContaining("may have run"), true]);
    }
  }
  expect(kills).toBeGreaterThanOrEqual(16);
});
