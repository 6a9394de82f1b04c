import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { folderWith, ROOT } from "../support/cli.js";

const MAX_INSTALLED_BYTES = 5_000_000;

const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, encoding: "utf8", stdio: "pipe" });

/** The working tree as a repository of its own, as a fresh clone would have it. */
function repository() {
  const folder = folderWith();
  const files = run(ROOT, "git", "ls-files", "--cached", "--others", "--exclude-standard").trim().split("\n");
  for (const file of files) cpSync(join(ROOT, file), join(folder, file));
  run(folder, "git", "init");
  run(folder, "git", "add", ".");
  run(folder, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "test");
  return `git+${pathToFileURL(folder)}`;
}

function tarball() {
  const folder = folderWith();
  run(ROOT, "npm", "pack", "--pack-destination", folder);
  return join(folder, readdirSync(folder)[0]);
}

const USE = `
import { check, wrapFetch } from "toolmend";
import "toolmend/doctor";
import "toolmend/node";
import "toolmend/testing";
console.log(check({ model: "m", max_tokens: 1, messages: [] })[0].rule, typeof wrapFetch(fetch));`;

test.each([tarball, repository].map((source) => [source.name, source]))(
  "installed from a %s, it is small, and the library and the command run",
  { timeout: 600_000 },
  (_, source) => {
    const app = folderWith({ "package.json": { private: true, type: "module" }, "use.js": USE });
    run(app, "npm", "install", "--no-audit", "--no-fund", source());
    expect(run(app, process.execPath, "use.js")).toBe("messages/count function\n");

    const example = "node_modules/toolmend/examples/stuck-conversation.json";
    expect(run(app, "node_modules/.bin/toolmend", "fix", example)).toContain("No result was recorded");

    const files = readdirSync(join(app, "node_modules"), { recursive: true }).map((name) =>
      statSync(join(app, "node_modules", name)),
    );
    expect(files.reduce((sum, file) => sum + Math.max(file.size, file.blocks * 512), 0)).toBeLessThan(
      MAX_INSTALLED_BYTES,
    );
  },
);

const JEST_TEST = `
const { Anthropic } = require("@anthropic-ai/sdk");
const { middleware } = require("toolmend");
const { doctor } = require("toolmend/doctor");
const { recordTo } = require("toolmend/node");
const { mockApi } = require("toolmend/testing");

test("a forced call reaches the test server through the middleware", async () => {
  const server = await mockApi().listen();
  const client = new Anthropic({ baseURL: server.url, apiKey: "dummy", middleware: [middleware({ log: false })] });
  const { content } = await client.messages.create({
    model: "claude-opus-5-6",
    max_tokens: 1024,
    messages: [{ role: "user", content: "Is it cold?" }],
    tools: [{ name: "weather", input_schema: { type: "object" } }],
    tool_choice: { type: "any" },
  });
  await server.close();
  expect(content).toMatchObject([{ type: "tool_use", name: "weather" }]);
  expect([typeof doctor, typeof recordTo]).toEqual(["function", "function"]);
});`;

const TYPED = `
import Anthropic from "@anthropic-ai/sdk";
import { type Finding, check, middleware } from "toolmend";
import { doctor } from "toolmend/doctor";
import { recordTo } from "toolmend/node";
import { mockApi } from "toolmend/testing";

export const client = new Anthropic({ fetch: mockApi().fetch, middleware: [middleware({ record: recordTo("log") })] });
export const findings: Finding[] = check({});
// @ts-expect-error The types are real, not any.
doctor(1);`;

test("Jest with its defaults runs it, and tsc --module node16 accepts it", { timeout: 600_000 }, () => {
  const files = { "client.test.js": JEST_TEST, "typed.cts": TYPED, "typed.mts": TYPED };
  const app = folderWith({ "package.json": { private: true }, ...files });
  const packages = [tarball(), "jest@30", "typescript@5", "@types/node@20", "@anthropic-ai/sdk@1"];
  run(app, "npm", "install", "--no-audit", "--no-fund", ...packages);
  expect(JSON.parse(run(app, "node_modules/.bin/jest", "--json"))).toMatchObject({ success: true, numPassedTests: 1 });
  const flags = ["--module", "node16", "--target", "es2022", "--strict", "--noEmit"];
  expect(run(app, "node_modules/.bin/tsc", ...flags, "typed.cts", "typed.mts")).toBe("");
});

test("publint and attw accept the package", { timeout: 300_000 }, () => {
  const file = tarball();
  expect(run(ROOT, "node_modules/.bin/publint", "--strict", file)).toContain("All good");
  expect(run(ROOT, "node_modules/.bin/attw", "--no-definitely-typed", file)).toContain("toolmend/testing");
});
