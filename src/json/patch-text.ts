import type { Node } from "jsonc-parser";
import { Borrowed, Literal } from "./edit.js";
import { arrayEntries, objectEntries, type Patch, patchAt, valueFromNothing } from "./patch.js";
import { compact, endOf, JsonSource, keyOf } from "./source.js";
import { isObject, type Path } from "./value.js";

const COMMENT_OR_COMMA = /\/\/[^\r\n]*|\/\*[\s\S]*?\*\/|,/g;

/** The line break and indentation that a value starts after, or `undefined` where it shares its line. */
type Margin = string | undefined;

/** What stands around an old entry: space and comments. */
interface Surroundings {
  before: string;
  after: string;
}

/**
 * Applies a patch to JSON text. What is not edited keeps its bytes, and what is new follows the layout around it.
 * The text may hold just the part `within` of the document that the patch addresses.
 */
export function patchText(text: string, patch: Patch, within: Path = []): string {
  const source = new JsonSource(text);
  const { root } = source;
  const lineBreak = /\r?\n/.exec(source.slice(root))?.[0];
  const rootMargin = lineBreak && (marginOf(text.slice(0, root.offset)) ?? lineBreak);
  const body = new Printer(source, rootMargin, within).patched(root, patchAt(patch, within), rootMargin);
  return text.slice(0, root.offset) + body + text.slice(endOf(root));
}

class Printer {
  readonly #step: string;
  readonly #space: string;

  constructor(
    readonly source: JsonSource,
    rootMargin: Margin,
    readonly within: Path,
  ) {
    const { root, text } = source;
    const firstMargin = marginOf(text.slice(root.offset, root.children?.[0]?.offset));
    this.#step = firstMargin?.slice(rootMargin?.length) ?? "  ";
    this.#space = /":\s?/.exec(text)?.[0].length === 2 ? "" : " ";
  }

  patched(node: Node, patch: Patch | undefined, margin: Margin): string {
    if (patch?.replacement) return this.#written(patch.replacement.value, margin);
    if (!patch?.children.size) return this.source.slice(node);
    if (node.type === "array" || node.type === "object") return this.#container(node, patch);
    const value = valueFromNothing(patch);
    return value === undefined ? this.source.slice(node) : this.#written(value, margin);
  }

  #container(node: Node, patch: Patch): string {
    const { text } = this.source;
    const old = node.children ?? [];
    const { around, closing, endsOnComma } = this.#surroundings(node, old);
    const entries = node.type === "array" ? arrayEntries(old.length, patch) : objectEntries(old.map(keyOf), patch);
    const opening = spaceAtEnd(around[0]?.before ?? "");
    const between = around[1] ? spaceAtEnd(around[1].before) : (marginOf(opening) ?? this.#space);

    // The comments around a removed entry pass to the next one that stays.
    let passed = 0;
    const commentsUpTo = (position: number): string => {
      const skipped = around.slice(passed, position);
      passed = position + 1;
      return skipped.map(({ before, after }) => commentsIn(before) + commentsIn(after)).join("");
    };

    const parts = entries.map((entry, index) => {
      const usual = index === 0 ? opening : between;
      if ("value" in entry) {
        const label = node.type === "object" ? this.#label(entry.key) : "";
        return usual + label + this.#written(entry.value, marginOf(usual));
      }
      const { before, after } = around[entry.position] as Surroundings;
      const keepsPlace = (index === 0) === (entry.position === 0) || before.trim() !== "";
      const lead = commentsUpTo(entry.position) + (keepsPlace ? before : usual);
      return lead + this.#oldEntry(old[entry.position] as Node, entry.patch, marginOf(lead)) + after;
    });
    const list = parts.join(",") + (endsOnComma && parts.length > 0 ? "," : "");
    return text[node.offset] + list + commentsUpTo(old.length) + closing + text[endOf(node) - 1];
  }

  #oldEntry(node: Node, patch: Patch | undefined, margin: Margin): string {
    if (node.type !== "property") return this.patched(node, patch, margin);
    const [key, value] = node.children as [Node, Node];
    const name = patch?.newKey === undefined ? this.source.slice(key) : JSON.stringify(patch.newKey);
    return name + this.source.text.slice(endOf(key), value.offset) + this.patched(value, patch, margin);
  }

  #surroundings(node: Node, old: readonly Node[]): { around: Surroundings[]; closing: string; endsOnComma: boolean } {
    const { text } = this.source;
    let gap = text.slice(node.offset + 1, old[0]?.offset ?? endOf(node) - 1);
    let endsOnComma = false;
    const around = old.map((child, position) => {
      const before = gap;
      const following = text.slice(endOf(child), old[position + 1]?.offset ?? endOf(node) - 1);
      const comma = [...following.matchAll(COMMENT_OR_COMMA)].find(([token]) => token === ",")?.index;
      gap = comma === undefined ? following : following.slice(comma + 1);
      endsOnComma = comma !== undefined;
      return { before, after: following.slice(0, comma ?? 0) };
    });
    return { around, closing: gap, endsOnComma };
  }

  #label(key: unknown): string {
    return `${JSON.stringify(key)}:${this.#space}`;
  }

  #written(value: unknown, margin: Margin): string {
    if (value instanceof Literal) return compact(value.json);
    if (value instanceof Borrowed) return this.#borrowed(value, margin);
    const inner = margin && margin + this.#step;
    const join = (open: string, parts: string[], close: string): string =>
      inner && parts.length > 0
        ? open + inner + parts.join(`,${inner}`) + margin + close
        : open + parts.join(`,${this.#space}`) + close;
    if (Array.isArray(value)) {
      const items = value.map((item) => this.#written(item, inner));
      return join("[", items, "]");
    }
    if (!isObject(value)) return JSON.stringify(value);
    const fields = Object.entries(value)
      .filter(([, field]) => field !== undefined)
      .map(([key, field]) => this.#label(key) + this.#written(field, inner));
    return join("{", fields, "}");
  }

  #borrowed({ from, form }: Borrowed, margin: Margin): string {
    const json = this.source.slice(this.source.nearest(from.slice(this.within.length)));
    if (form === "json-string") return JSON.stringify(compact(json));
    // The closing bracket tells how far the value was indented.
    const oldMargin = marginOf(json.slice(0, -1));
    return margin && oldMargin ? json.replaceAll(oldMargin, margin) : json;
  }
}

const spaceAtEnd = (text: string): string => text.slice(text.trimEnd().length);

function marginOf(text: string): Margin {
  const space = spaceAtEnd(text);
  const lineFeed = space.lastIndexOf("\n");
  return lineFeed < 0 ? undefined : space.slice(space[lineFeed - 1] === "\r" ? lineFeed - 1 : lineFeed);
}

/** Keeps the line break after a line comment, which would otherwise swallow what follows. */
function commentsIn(gap: string): string {
  return gap.trim() === "" ? "" : gap;
}
