import type { IncomingMessage } from "node:http";

/** These headers describe one connection, so a proxy does not forward them. The proxy answers `expect` itself. */
const HOP_BY_HOP = new Set([
  "connection",
  "expect",
  "host",
  "keep-alive",
  "proxy-authenticate",
  "proxy-authorization",
  "proxy-connection",
  "te",
  "trailer",
  "transfer-encoding",
  "upgrade",
]);

/** Headers by their lower-case names. The web's `Headers` class would be the largest cost of a small request. */
export type HeaderFields = Record<string, string>;

/** The headers of a request or a response that are meant for the other end. `set-cookie` is a list, and is left out. */
export function endToEndHeaders({ headers }: IncomingMessage): HeaderFields {
  const named: string[] = headers.connection?.toLowerCase().match(/[\w-]+/g) ?? [];
  const fields: HeaderFields = {};
  for (const name in headers) {
    const value = headers[name];
    if (typeof value === "string" && !HOP_BY_HOP.has(name) && !named.includes(name)) fields[name] = value;
  }
  return fields;
}

/** A copy in which the changed headers are set, or deleted if they are `null`. */
export function withHeaders(fields: HeaderFields, changes: Readonly<Record<string, string | null>>): HeaderFields {
  const changed = { ...fields };
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) delete changed[name];
    else changed[name] = value;
  }
  return changed;
}

/** The value of `Via` once a message has passed this proxy. */
export const viaProxy = (earlier: string | null | undefined): string =>
  earlier ? `${earlier}, 1.1 toolmend` : "1.1 toolmend";

/** The reading half of the web's `Headers` interface. */
export class HeaderView {
  constructor(readonly fields: HeaderFields) {}

  get(name: string): string | null {
    const value = this.fields[name.toLowerCase()];
    return typeof value === "string" ? value : null;
  }

  [Symbol.iterator](): Iterator<[string, string]> {
    return Object.entries(this.fields)[Symbol.iterator]();
  }
}
