import type { Context } from "./context.js";

const MESSAGES = /(\/v1)?\/messages(\/count_tokens)?\/?$/;
const VERTEX = /\/publishers\/anthropic\/models\/([^/]+):(?:rawPredict|streamRawPredict)$/;
const BEDROCK = /\/model\/(.+)\/invoke(?:-with-response-stream)?$/;

const HOSTS: readonly [RegExp, Context["platform"]][] = [
  [/^api\.anthropic\.com$/, "anthropic"],
  [/^bedrock[\w.-]+\.(amazonaws\.com|api\.aws)$/, "bedrock"],
  [/\.googleapis\.com$/, "vertex"],
  [/\.azure\.com$/, "foundry"],
];

/** A browser's fetch takes a relative URL. */
const BASE = "relative:/";

export const parseUrl = (url: string): URL | undefined => (URL.canParse(url, BASE) ? new URL(url, BASE) : undefined);

/** What the URL and headers of a POST tell about its body. `undefined` where that is no request of the Messages API. */
export function readRoute(url: string, headers: Headers): Context | undefined {
  const { pathname = "", hostname = "" } = parseUrl(url) ?? {};
  const version = headers.get("anthropic-version") ?? undefined;
  const betas = headers.get("anthropic-beta")?.match(/[^\s,]+/g) ?? [];
  const common = { endpoint: "messages", version, betas } as const;

  const [, onVertex] = VERTEX.exec(pathname) ?? [];
  if (onVertex === "count-tokens") return { ...common, platform: "vertex", endpoint: "count_tokens" };
  if (onVertex) return { ...common, platform: "vertex", model: unescaped(onVertex) };

  const [, onBedrock] = BEDROCK.exec(pathname) ?? [];
  if (onBedrock) return { ...common, platform: "bedrock", model: unescaped(onBedrock) };

  const [isMessages, isVersioned, counts] = MESSAGES.exec(pathname) ?? [];
  // A gateway may leave out /v1, but so do the many other services that have a route of this name.
  if (!isMessages || !(isVersioned || version)) return undefined;
  const platform = HOSTS.find(([host]) => host.test(hostname))?.[1];
  return { ...common, platform, endpoint: counts ? "count_tokens" : "messages" };
}

/** Model ids are ASCII. Unlike `decodeURIComponent`, this does not throw on a stray percent sign. */
const unescaped = (segment: string): string =>
  segment.replace(/%([0-7][\da-f])/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
