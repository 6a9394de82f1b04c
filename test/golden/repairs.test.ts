import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { repair } from "../../src/index.js";
import { repairText } from "../support/values.js";

// Users' prompt caches and thinking signatures depend on these bytes. Change an `output` only to correct a wrong
// result. The "order" cases give other bytes if the two rules in their name swap places.
const cases = readFileSync(new URL("repairs.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

test.each(cases)("released repair %#, $name", ({ input, options, output }) => {
  expect(JSON.stringify(repair(JSON.parse(input), options).request)).toBe(output);
  expect(repairText(input, options)).toBe(output);
});
