import { isBlank, textBlock } from "../api/blocks.js";
import { maskCredentials } from "../api/credentials.js";
import { asObject, asString, isObject, isSet, type JsonObject } from "../json/value.js";

interface Reading {
  /** Also leaves out white space around a text, and the address of a URL source. */
  lenient?: boolean;
}

/**
 * A tool or a block as the model reads it: without cache markers and defaults, with a string as one text block, and with
 * its fields in one order. A call's input and a schema's properties are the user's own JSON, and stay as they are.
 * `key` is the name of the field that holds the value.
 */
export function normalize(value: unknown, reading: Reading = {}, key?: string): unknown {
  if (key === "input" || key === "input_examples") return value;
  if (typeof value === "string") {
    if (key === "content" || key === "system") return normalize([textBlock(value)], reading);
    return key === "text" && reading.lenient ? value.trim() : value;
  }
  if (Array.isArray(value)) {
    const isEmpty = ({ text }: JsonObject): boolean => (reading.lenient ? isBlank(text) : text === "");
    return value.filter((part) => !isEmpty(asObject(part))).map((part) => normalize(part, reading));
  }
  if (!isObject(value)) return value;
  if (key === "source" && value.type === "url" && reading.lenient) return { type: "url" };

  const names = Object.keys(value).sort();
  if (key === "input_schema") return Object.fromEntries(names.map((name) => [name, value[name]]));
  const fields = names.map((name) => [name, normalize(value[name], reading, name)] as const);
  return Object.fromEntries(fields.filter(([name, field]) => !isUnread(name, field)));
}

function isUnread(name: string, field: unknown): boolean {
  if (name === "cache_control" || name === "caller" || (name === "type" && field === "custom")) return true;
  return !isSet(field) || field === false || (Array.isArray(field) && field.length === 0);
}

/** What tells a tool from the others, toolsets included. */
export function toolNameOf(tool: unknown): string {
  const { name, mcp_server_name, type } = asObject(tool);
  return asString(name ?? mcp_server_name ?? type) ?? "unnamed";
}

const MARGIN = 24;

/** "from … to …": two values, cut down to where they first differ. */
export function describeDifference(old: unknown, current: unknown): string {
  const areTexts = typeof old === "string" && typeof current === "string";
  const shown = (value: unknown): string =>
    maskCredentials(areTexts ? String(value) : (JSON.stringify(value) ?? "nothing"));
  const [was, is] = [shown(old), shown(current)];
  if (was === is) return "in what looks like a credential";
  let at = 0;
  while (at < was.length && was[at] === is[at]) at++;
  const start = at > 2 * MARGIN ? at - MARGIN : 0;
  const end = Math.max(at + MARGIN, 3 * MARGIN);
  const around = (whole: string): string => {
    const part = `${start > 0 ? "…" : ""}${whole.slice(start, end)}${whole.length > end ? "…" : ""}`.toWellFormed();
    return areTexts ? JSON.stringify(part) : part;
  };
  return `from ${around(was)} to ${around(is)}`;
}
