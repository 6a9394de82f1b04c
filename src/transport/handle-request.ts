import { isEventStream } from "../api/stream-sse.js";
import { verify } from "./forced/attempts.js";
import { withPings } from "./forced/pings.js";
import { Plan, type RequestContext } from "./request/plan.js";
import { send } from "./request/send.js";
import { rewritten } from "./response/reply.js";

/** Mends a call, sends it, and gives the response that the application would expect for what it asked. */
export async function handleRequest(flight: RequestContext): Promise<Response> {
  const { call, reporter } = flight;
  const plan = await Plan.make(flight).catch((error) => reporter.ownFailure(error));
  if (!plan) return call.send();

  const response = await send(plan);
  if (!response.ok || call.context.endpoint === "count_tokens") return response;
  if (plan.emulation) {
    const answer = verify(response, plan);
    return isEventStream(response.headers) ? withPings(answer, response, flight) : answer;
  }
  const { undos } = plan.draft;
  return undos.length > 0 ? rewritten(response, flight, { undos }) : response;
}
