import fc from "fast-check";
import { expect, test } from "vitest";
import { check, repair } from "../src/index.js";
import { mutatedCase, SEEDED } from "./support/mutations.js";
import { deepFreeze, repairText } from "./support/values.js";

const anyCase = fc.oneof(
  { weight: 9, arbitrary: mutatedCase },
  { weight: 1, arbitrary: fc.record({ request: fc.jsonValue() }) },
);
const eagerness = fc.constantFrom({}, { unsafe: true }, { apply: ["*"] });

test("on any JSON value, check and repair return, settle, and agree with the repair of its text", () => {
  const property = fc.property(anyCase, eagerness, ({ request, context }, eager) => {
    const options = deepFreeze({ ...context, ...eager });
    check(deepFreeze(request), options);
    const { request: mended, unsettled } = repair(request, options);
    expect(unsettled).toEqual([]);
    expect(repair(mended, options).request).toBe(mended);
    expect(JSON.stringify(JSON.parse(repairText(JSON.stringify(request, null, 1), options)))).toBe(
      JSON.stringify(mended),
    );
  });
  fc.assert(property, { ...SEEDED, numRuns: SEEDED.numRuns * 5 });
  expect(Object.keys(Object.prototype)).toEqual([]);
});
