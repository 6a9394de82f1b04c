import { type Finding, toFinding } from "../../engine/check.js";
import { findAll } from "../../engine/run-rules.js";
import type { RequestContext } from "./context.js";

const MAX_LISTED = 5;

/** Thrown in the mode `throw`, instead of sending a request that the API would reject. */
export class InvalidRequestError extends Error {
  override name = "InvalidRequestError";

  constructor(readonly findings: Finding[]) {
    const listed = findings.slice(0, MAX_LISTED);
    const lines = listed.map(({ rule, path, message, hint }) => `${path}: ${message} ${hint} (${rule})`);
    const more = findings.length > MAX_LISTED ? [`And ${findings.length - MAX_LISTED} more.`] : [];
    super(["toolmend did not send this request, because the API would reject it.", ...lines, ...more].join("\n"));
  }
}

/** Reports on a request that will not be changed: in the modes `report` and `throw`, or because it is signed. */
export function checkOnly({ call, settings, reporter, engineOptions }: RequestContext): void {
  const findings = reporter.guard(() => findAll(call.body, engineOptions)) ?? [];
  const errors = findings.filter(({ severity }) => severity === "error");
  const reported = settings.mode === "report" ? findings.filter(({ severity }) => severity !== "advice") : errors;
  for (const finding of reported) reporter.found(finding, call.isSigned ? undefined : engineOptions);
  if (errors.length === 0) return;

  if (settings.mode === "throw") {
    reporter.summary.outcome = "blocked";
    throw new InvalidRequestError(errors.map(toFinding));
  }
  if (settings.mode === "repair") {
    const message = "The body is signed, so it cannot be repaired here. Repair it before it is signed.";
    const hint =
      settings.surface === "cli" ? "--sign-aws lets the proxy sign it." : "middleware() runs before signing.";
    reporter.emit({ type: "bypassed", cause: "signed-body", message: `${message} ${hint}` });
  }
}
