import { Check } from "typebox/schema";
import { asArray, asObject, childOf, isObject, type JsonObject } from "../json/value.js";
import type { Spend } from "./budget.js";
import { EXPECTATIONS } from "./keywords.js";
import { matcherFor } from "./match.js";
import { type Resolve, resolverFor } from "./refs.js";
import { DEFINITIONS, mapChildren, typesOf } from "./walk.js";

/** What the validator must not act on: it would resolve addresses, run regular expressions and assert formats. */
const WITHHELD = new Set([...DEFINITIONS, "pattern", "patternProperties", "format", "additionalItems"]);
const STEPS_A_VISIT = 20;

const refinement = (check: (value: unknown) => boolean): JsonObject => ({ "~refine": [{ check, error: () => "" }] });

/**
 * TypeBox's interpreter, made safe for schemas from anywhere. It is given a copy in which references are plain links,
 * patterns go to a matcher that cannot backtrack, and every visit to a subschema is paid for out of a budget.
 */
export class Guard {
  readonly resolve: Resolve;
  readonly #copies = new Map<JsonObject, JsonObject>();
  readonly #matchers = new Map<string, ReturnType<typeof matcherFor>>();

  constructor(
    root: unknown,
    readonly spend: Spend,
  ) {
    this.resolve = resolverFor(root);
  }

  accepts(schema: unknown, value: unknown): boolean {
    return Check(this.#copyOf(schema), value);
  }

  /** The schemas that an object's schema sets for one of its keys. */
  schemasForKey(node: JsonObject, key: string): unknown[] {
    const patterns = Object.entries(asObject(node.patternProperties));
    const matched = patterns.filter(([pattern]) => this.#matches(pattern, key)).map(([, schema]) => schema);
    const declared = childOf(node.properties, key);
    if (declared !== undefined) return [declared, ...matched];
    return matched.length > 0 ? matched : [node.additionalProperties ?? true];
  }

  #matches(pattern: string, text: string): boolean {
    this.spend(1 + text.length);
    if (!this.#matchers.has(pattern)) this.#matchers.set(pattern, matcherFor(pattern, this.spend));
    return this.#matchers.get(pattern)?.(text) ?? true;
  }

  #copyOf(schema: unknown): JsonObject | boolean {
    if (!isObject(schema)) return schema !== false;
    const known = this.#copies.get(schema);
    if (known) return known;

    const weight = STEPS_A_VISIT + widthOf(schema.properties) + widthOf(schema.enum) + widthOf(schema.required);
    const meter = refinement((value) => {
      this.spend(weight + (schema.uniqueItems && Array.isArray(value) ? JSON.stringify(value).length : widthOf(value)));
      return true;
    });
    let parts: unknown[] | undefined;
    const build = (): unknown[] => [meter, ...this.#partsOf(schema)];
    // Built on first use, since references may run in circles.
    const copy = {
      get allOf() {
        parts ??= build();
        return parts;
      },
    };
    this.#copies.set(schema, copy);
    return copy;
  }

  #partsOf(node: JsonObject): unknown[] {
    const kept = Object.entries(node).filter(([key, value]) => {
      return value !== undefined && EXPECTATIONS.has(key) && !key.startsWith("$") && !WITHHELD.has(key);
    });
    const body = mapChildren(Object.fromEntries(kept), (child) => (Array.isArray(child) ? child : this.#copyOf(child)));
    const target = this.resolve(node.$ref ?? node.$dynamicRef);
    if (target) body.allOf = [...asArray(body.allOf), this.#copyOf(target.schema)];
    if (node.nullable === true && node.type) body.type = [...typesOf(node), "null"];
    if (node.nullable === true && node.enum) body.enum = [...asArray(node.enum), null];

    const parts = [body];
    const { pattern } = node;
    if (typeof pattern === "string") {
      parts.push(refinement((value) => typeof value !== "string" || this.#matches(pattern, value)));
    }
    if (node.patternProperties) {
      body.additionalProperties = true;
      const fits = ([key, field]: [string, unknown]): boolean =>
        this.schemasForKey(node, key).every((schema) => this.accepts(schema, field));
      parts.push(refinement((value) => Object.entries(asObject(value)).every(fits)));
    }
    return parts;
  }
}

function widthOf(value: unknown): number {
  if (typeof value === "string") return value.length >> 4;
  return isObject(value) ? Object.keys(value).length : asArray(value).length;
}
