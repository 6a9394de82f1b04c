import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { canonicalModelId } from "../src/api/find-model.js";
import { MODELS } from "../src/api/models.js";
import { stopKindOf } from "../src/api/stop-reasons.js";
import { ROOT } from "./support/cli.js";

function literalsOf(type, file) {
  const declarations = readFileSync(join(ROOT, "node_modules/@anthropic-ai/sdk/resources", file), "utf8");
  const [union] = new RegExp(`export type ${type} =[^;]+;`).exec(declarations);
  const literals = [...union.matchAll(/'([^']+)'/g)].map(([, literal]) => literal);
  expect(literals.length).toBeGreaterThan(3);
  return literals;
}

test("every model that the installed SDK lists is in the table", () => {
  expect(literalsOf("Model", "messages/messages.d.ts").filter((id) => !MODELS[canonicalModelId(id)])).toEqual([]);
});

test("every stop reason that it lists is known", () => {
  const reasons = [
    ...literalsOf("StopReason", "messages/messages.d.ts"),
    ...literalsOf("BetaStopReason", "beta/messages/messages.d.ts"),
  ];
  expect(reasons.filter((reason) => !stopKindOf(reason))).toEqual([]);
});
