import { isWorthRetrying } from "../../api/errors.js";
import { check, type Finding } from "../../engine/check.js";
import { explain } from "../../explain/explain.js";
import { asString, valueAt } from "../../json/value.js";
import { RULES } from "../../rules/index.js";
import { excerptOf } from "../excerpt.js";
import type { ExchangeContext } from "../exchange-context.js";
import type { Occurrence } from "../findings.js";
import { kindOf } from "./by-rule.js";
import { thinkingDiff } from "./history.js";
import { LOG_RULES } from "./log-rules.js";

const RULES_BY_ID = new Map(RULES.map((rule) => [rule.id, rule]));

export function* failures(exchange: ExchangeContext): Iterable<Occurrence> {
  const { failure, body, context } = exchange.entry;
  if (!failure) return;
  const { label, status = 0, message: apiError = "" } = failure;
  const isRefusal = status >= 400 && !isWorthRetrying(status);
  const options =
    status === 400 ? { ...context, models: exchange.around.models, previous: exchange.previous } : undefined;
  // A search by words is for a person's question. On an error it would be a guess.
  const explanations = explain(`${label}: ${apiError}`, options && { ...options, request: body });
  const known = explanations.find(({ match }) => match !== "words");
  const fault = known
    ? known.findings?.[0]
    : options && check(body, options).find(({ severity }) => severity === "error");

  if (fault) {
    yield inRequest(exchange, fault, apiError);
  } else if (known) {
    const { rule: id, summary, hint, why } = known;
    const kind = { id, summary, hint, severity: isRefusal ? "error" : "warning" } as const;
    yield { kind, describe: () => ({ message: why, apiError }) };
  } else {
    // Numbers and ids differ between repeats of one refusal.
    const wording = apiError.slice(0, 80).replace(/\S*\d\S*/g, "…");
    yield {
      kind: isRefusal ? LOG_RULES.refused : LOG_RULES.failed,
      subject: (isRefusal && wording) || label,
      describe: () => ({ message: `The request ended in: ${label}.`, apiError }),
    };
  }
}

function inRequest(
  exchange: ExchangeContext,
  { rule: id, message, path, hint, fix }: Finding,
  apiError: string,
): Occurrence {
  const remedy = fix === "safe" ? `${hint} toolmend's middleware and proxy mend this in flight.` : hint;
  return {
    kind: { id, summary: RULES_BY_ID.get(id)?.summary ?? id, severity: "error", hint: remedy },
    describe() {
      const diff = id.startsWith("thinking/edited") ? thinkingDiff(exchange) : undefined;
      const blamed = path && !diff ? valueAt(exchange.entry.body, path.split(".")) : undefined;
      return { message, path, apiError, diff, excerpt: blamed === undefined ? undefined : excerptOf(blamed) };
    },
  };
}

/** Faults that never reached the API, since toolmend mended them. The application still has them. */
export function* mendedInFlight({ entry }: ExchangeContext): Iterable<Occurrence> {
  const seen = new Set<unknown>();
  for (const { type, rule: id, message, path } of entry.events ?? []) {
    const rule = type === "repaired" || type === "recovered" ? RULES_BY_ID.get(asString(id) ?? "") : undefined;
    if (!rule || seen.has(id)) continue;
    seen.add(id);
    yield {
      kind: kindOf(rule, { severity: type === "recovered" ? "warning" : "advice" }),
      subject: "mended in flight",
      describe: () => ({ message: asString(message) ?? rule.summary, path: asString(path) }),
    };
  }
}
