import { describe, expect, test } from "vitest";
import { z } from "zod";
import { check } from "../../src/index.js";
import { repairText, requestWith } from "../support/values.js";
import { ajv, faultsOf, mendedSchema, object, string, verdictsOn, withSchema } from "./support.js";

describe("spellings from outside draft 2020-12", () => {
  test.each([
    [{ maximum: 5, exclusiveMaximum: false }, { maximum: 5 }],
    [{ minimum: "1", exclusiveMinimum: true }, { exclusiveMinimum: 1 }],
    [{ type: ["STRING", "string", null] }, { type: ["string", "null"] }],
    [{ type: "any" }, {}],
    [{ type: "date", description: "When." }, { description: 'When.\n\nSchema: {"type":"date"}' }],
    [{ properties: [], required: {} }, { properties: {} }],
    [{ required: ["a", "a"], description: null }, { required: ["a"] }],
    [{ required: "a" }, { required: ["a"] }],
    [{ enum: "a, b" }, { description: 'Schema: {"enum":"a, b"}' }],
    [
      { properties: { a: { required: "true" }, b: { required: false } } },
      { properties: { a: {}, b: {} }, required: ["a"] },
    ],
    [{ properties: { a: "string", b: null, required: ["a"] } }, { properties: { a: string, b: {} }, required: ["a"] }],
    [
      { items: "str", maxItems: "3", examples: "x" },
      { items: string, maxItems: 3, examples: ["x"] },
    ],
    [{ anyOf: [], additionalProperties: "false" }, { additionalProperties: false }],
    [{ $id: "#/properties/value" }, {}],
    [{ $id: "#value" }, { $anchor: "value" }],
  ])("%j", (before, after) => {
    expect(ajv.validateSchema(before)).toBe(false);
    expect(mendedSchema(withSchema(object({ value: before })))).toEqual(object({ value: after }));
  });

  test("data that looks like a schema is not read as one", () => {
    const data = { type: "int", required: true };
    expect(faultsOf(withSchema(object({ a: { default: data, enum: [data], const: data, "x-meta": data } })))).toEqual(
      [],
    );
  });

  test("a reference into a tuple survives its renaming", () => {
    const schema = mendedSchema(
      withSchema(object({ pair: { items: [string] }, first: { $ref: "#/properties/pair/items/0" } })),
    );
    expect([{ first: "a" }, { first: 1 }].map((value) => ajv.validate(schema, value))).toEqual([true, false]);
  });

  test("what some accept is only a warning", () => {
    const tuple = withSchema(object({ pair: { items: [string] } }));
    expect(verdictsOn({ ...tuple, model: "claude-opus-4-7" })).toEqual(["warning schema/invalid"]);
    expect(verdictsOn({ ...tuple, model: "claude-opus-4-8" })).toEqual(["error schema/invalid"]);
    expect(verdictsOn(withSchema(object({}, { required: null })))).toEqual(["warning schema/invalid"]);
  });
});

describe("the root", () => {
  test.each([
    [{ type: ["object", "null"] }, { type: "object" }],
    [{ type: "OBJECT", properties: { a: { type: "STRING" } } }, object({ a: string })],
    [{ jsonSchema: object({ a: string }) }, object({ a: string })],
    [{ anyOf: [object({ a: string }), { type: "null" }] }, object({ a: string }, { description: expect.any(String) })],
  ])("%j", (before, after) => expect(mendedSchema(withSchema(before))).toEqual(after));

  test("a choice of required keys is told in the description", () => {
    const schema = object({ id: string, url: string }, { anyOf: [{ required: ["id"] }, { required: ["url"] }] });
    const description = "The input takes at least one of these forms:\n- id.\n- url.";
    expect(mendedSchema(withSchema(schema))).toEqual(object({ id: string, url: string }, { description }));
  });

  test("no word of a branch is lost", () => {
    const branch = (tag) =>
      object(
        { mode: { const: tag, description: `tag-${tag}` }, shared: { description: `own-${tag}` } },
        { title: `title-${tag}`, description: `about-${tag}` },
      );
    const text = JSON.stringify(
      mendedSchema(withSchema(object({ shared: string }, { oneOf: [branch("a"), branch("b")] }))),
    );
    for (const word of ["tag", "own", "title", "about"])
      for (const tag of "ab") expect(text).toContain(`${word}-${tag}`);
  });

  test("a list becomes a property only on request, with its definitions in reach", () => {
    const list = withSchema({ type: "array", items: { $ref: "#/$defs/Name" }, $defs: { Name: string } });
    expect(mendedSchema(list).type).toBe("array");
    expect(ajv.validate(mendedSchema(list, { unsafe: true }), { value: [1] })).toBe(false);
  });

  test("zod's output is a schema, though it carries a hidden ~standard", () => {
    const union = z.toJSONSchema(z.union([z.object({ a: z.string() }), z.object({ b: z.string() })]));
    expect(check({ ...requestWith(), ...withSchema(union) }).find(({ rule }) => rule === "schema/root-type").fix).toBe(
      "safe",
    );
  });

  test("digits and key order survive in text", () => {
    const branch = '{"properties":{"id":{"const":12345678901234567890},"map":{"properties":{"2":{},"1":{}}}}}';
    const text = JSON.stringify(requestWith(withSchema({ type: "object", allOf: ["@"] }))).replace('"@"', branch);
    expect(repairText(text)).toContain(`{"type":"object",${branch.slice(1)}`);
  });
});
