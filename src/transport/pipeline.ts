import { type Finding, toFinding } from "../engine/check.js";
import { findAll } from "../engine/run-rules.js";
import { recordCall } from "../recording/record-call.js";
import { handleRequest } from "./handle-request.js";
import { type Settings, settingsOf, type TransportOptions } from "./options.js";
import { Memory } from "./recovery/memory.js";
import { Reporter } from "./reporting/reporter.js";
import { type ApiCall, type BodySource, type Fetch, type FetchInput, readApiCall } from "./request/api-call.js";
import { engineOptionsOf } from "./request/repair-state.js";

/** Thrown in the mode `throw`, in place of sending a request that the API would refuse. */
export class InvalidRequestError extends Error {
  override name = "InvalidRequestError";

  constructor(readonly findings: Finding[]) {
    const lines = findings.slice(0, 5).map(({ rule, path, message, hint }) => `${path}: ${message} ${hint} (${rule})`);
    const more = findings.length > lines.length ? [`And ${findings.length - lines.length} more.`] : [];
    super(["toolmend did not send this request, since the API would refuse it.", ...lines, ...more].join("\n"));
  }
}

/** `source` stands for the body where `init` has none, so that a server can reuse what it has parsed before. */
export type Pipeline = (fetch: Fetch, input: FetchInput, init?: RequestInit, source?: BodySource) => Promise<Response>;

/** The one path that every call takes. What it learns, and what it has logged, it keeps between calls. */
export function createPipeline(options: TransportOptions): Pipeline {
  const settings = settingsOf(options);
  const memory = new Memory();
  const logged = new Set<string>();

  return async (fetch, input, init, source) => {
    const given = await readApiCall(fetch, input, init, source);
    if (typeof given === "function") return given();

    const reporter = new Reporter(settings, logged);
    const call = recorded(given, settings, reporter);
    if (settings.mode === "repair" && !call.isSigned) {
      return reporter.stamp(
        await handleRequest({ call, settings, memory, reporter, leaving: new AbortController(), heardAt: Date.now() }),
      );
    }
    inspect(call, settings, reporter);
    return reporter.stamp(await call.send());
  };
}

/** For a request that will not be changed. */
function inspect(call: ApiCall, settings: Settings, reporter: Reporter): void {
  const findings = reporter.guard(() => findAll(call.body, engineOptionsOf(call, settings)).map(toFinding)) ?? [];
  const errors = findings.filter(({ severity }) => severity === "error");
  const told = settings.mode === "report" ? findings.filter(({ severity }) => severity !== "advice") : errors;
  for (const finding of told) reporter.tell({ type: "found", ...finding });
  if (errors.length === 0) return;

  if (settings.mode === "throw") throw new InvalidRequestError(errors);
  if (settings.mode === "repair") {
    const message = "The body is signed, so it cannot be mended here. Use middleware(), which runs before signing.";
    reporter.tell({ type: "bypassed", cause: "signed-body", message });
  }
}

function recorded(call: ApiCall, { record }: Settings, reporter: Reporter): ApiCall {
  if (!record) return call;
  const attempt = recordCall(record, (error) => reporter.ownFailure(error));
  const { url, headers, signal } = call;
  return {
    ...call,
    send: (text, leaving) =>
      attempt({ url, headers, signal, body: text ?? call.text(), events: reporter.takeUnrecorded() }, () =>
        call.send(text, leaving),
      ),
  };
}
