import { errorTextOf, readWhole } from "../response/responses.js";
import type { Plan } from "./plan.js";

const COMPILATION_LIMIT = "schema_compilation_rate_limit_exceeded";

/** Sends what the plan holds, and goes on for as long as the plan has an answer to the API's refusal. */
export async function send(plan: Plan, isRetry = false): Promise<Response> {
  const { call, reporter, leaving } = plan.flight;
  for (;;) {
    // By the time of a retry, the application may hold a body that it can cancel.
    const response = await call.send(plan.text, isRetry ? leaving.signal : undefined);
    if (response.ok) await plan.accepted().catch((error) => reporter.ownFailure(error));
    const mayBeOurStrict = response.status === 429 && plan.emulation?.addsStrict;
    if (response.status !== 400 && !mayBeOurStrict) return response;

    const { text, intact } = await readWhole(response);
    if (mayBeOurStrict && !text.includes(COMPILATION_LIMIT)) return intact;
    const goesOn = await plan.answer(response.status, errorTextOf(text)).catch((error) => reporter.ownFailure(error));
    if (!goesOn) return intact;
    call.signal?.throwIfAborted();
    leaving.signal.throwIfAborted();
  }
}
