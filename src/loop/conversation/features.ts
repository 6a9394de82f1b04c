import QuickLRU from "quick-lru";
import type { Rejection } from "../../api/rejection.js";
import { mentionsSchemas, refusesStrictField } from "../../api/strict.js";
import { asObject, type JsonObject } from "../../json/value.js";
import { systemUnsupported } from "../../rules/system/unsupported.js";
import { shortHash } from "../../text/hash.js";
import type { MessagesResource } from "../client.js";

/** What the loop uses where it can, and does without once the API has refused it. */
export type Feature = "forced-call" | "strict-field" | "strict-schemas" | "system-message";

const IS_ABOUT: Record<Feature, (rejection: Rejection) => boolean> = {
  "forced-call": (rejection) => rejection.mentions("tool_choice"),
  "strict-field": refusesStrictField,
  "strict-schemas": (rejection) =>
    rejection.place[0] === "tools" || (rejection.place[0] !== "messages" && mentionsSchemas(rejection)),
  "system-message": (rejection) => systemUnsupported.wording.some((each) => rejection.matches(each)),
};

export const blamedFeature = (used: readonly Feature[], rejection: Rejection): Feature | undefined =>
  used.find((feature) => IS_ABOUT[feature](rejection));

const MAX_REMEMBERED = 1000;
/** A client stands for one upstream and one account, and what is refused differs between those. */
const refusedByClient = new WeakMap<MessagesResource, QuickLRU<string, true>>();

function keyOf(feature: Feature, { model, thinking, tools }: JsonObject): string {
  if (feature === "strict-schemas") return `${feature} ${model} ${shortHash(JSON.stringify(tools))}`;
  return `${feature} ${model} ${feature === "forced-call" ? asObject(thinking).type : ""}`;
}

export function wasRefused(endpoint: MessagesResource, feature: Feature, request: JsonObject): boolean {
  return refusedByClient.get(endpoint)?.has(keyOf(feature, request)) ?? false;
}

export function rememberRefused(endpoint: MessagesResource, feature: Feature, request: JsonObject): void {
  const refused = refusedByClient.get(endpoint) ?? new QuickLRU({ maxSize: MAX_REMEMBERED });
  refusedByClient.set(endpoint, refused.set(keyOf(feature, request), true));
}
