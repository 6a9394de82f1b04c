import { toApiError } from "../../engine/api-error.js";
import type { CheckOptions } from "../../engine/options.js";
import { type RuleFinding, runRules } from "../../engine/run-rules.js";
import { IndexedRequest } from "../../request/indexed-request.js";
import { RequestError } from "../request-error.js";

/** Throws the API's refusal, if the rules find a reason for one. As in the API, a request's shape is judged first. */
export function checkRules(body: unknown, options: CheckOptions, refuseDoubtful: boolean): void {
  const found: RuleFinding[] = [...runRules(body, { ...options, skipAdvice: true })].flat();
  const reason =
    found.find(({ severity }) => severity === "error") ??
    // A lost cache costs money, but is never refused.
    found.find(({ severity, rule }) => refuseDoubtful && severity === "warning" && !rule.id.startsWith("cache/"));
  if (!reason) return;
  const { message, errorCode } = toApiError(new IndexedRequest(body, options), reason);
  throw new RequestError(400, message, { errorCode, rule: reason.rule.id });
}
