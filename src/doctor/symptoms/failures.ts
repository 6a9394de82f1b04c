import { isWorthRetrying } from "../../api/errors.js";
import { check, type Finding } from "../../engine/check.js";
import { explain } from "../../explain/explain.js";
import { asString, valueAt } from "../../json/value.js";
import { RULES } from "../../rules/index.js";
import { excerptOf } from "../excerpt.js";
import type { Observation } from "../findings.js";
import type { Visit } from "../visit.js";
import { kindOf } from "./by-rule.js";
import { thinkingDiff } from "./history.js";
import { KINDS } from "./kinds.js";

const RULES_BY_ID = new Map(RULES.map((rule) => [rule.id, rule]));

export function* failures(visit: Visit): Iterable<Observation> {
  const { failure, body, context } = visit.entry;
  if (!failure) return;
  const { label, status = 0, message: apiError = "" } = failure;
  const isRefusal = status >= 400 && !isWorthRetrying(status);
  const options = status === 400 ? { ...context, models: visit.around.models, previous: visit.previous } : undefined;
  // A search by words is for a person's question. On an error it would be a guess.
  const explanations = explain(`${label}: ${apiError}`, options && { ...options, request: body });
  const known = explanations.find(({ match }) => match !== "words");
  const fault = known
    ? known.findings?.[0]
    : options && check(body, options).find(({ severity }) => severity === "error");

  if (fault) {
    yield inRequest(visit, fault, apiError);
  } else if (known) {
    const { rule: id, summary, hint, why } = known;
    const kind = { id, summary, hint, severity: isRefusal ? "error" : "warning" } as const;
    yield { kind, describe: () => ({ message: why, apiError }) };
  } else {
    // Numbers and ids differ between repeats of one refusal.
    const wording = apiError.slice(0, 80).replace(/\S*\d\S*/g, "…");
    yield {
      kind: isRefusal ? KINDS.refused : KINDS.failed,
      subject: (isRefusal && wording) || label,
      describe: () => ({ message: `The request ended in: ${label}.`, apiError }),
    };
  }
}

function inRequest(visit: Visit, { rule: id, message, path, hint, fix }: Finding, apiError: string): Observation {
  const remedy = fix === "safe" ? `${hint} toolmend's middleware and proxy mend this in flight.` : hint;
  return {
    kind: { id, summary: RULES_BY_ID.get(id)?.summary ?? id, severity: "error", hint: remedy },
    describe() {
      const diff = id.startsWith("thinking/edited") ? thinkingDiff(visit) : undefined;
      const blamed = path && !diff ? valueAt(visit.entry.body, path.split(".")) : undefined;
      return { message, path, apiError, diff, excerpt: blamed === undefined ? undefined : excerptOf(blamed) };
    },
  };
}

/** Faults that never reached the API, since toolmend mended them. The application still has them. */
export function* mendedInFlight({ entry }: Visit): Iterable<Observation> {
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
