import { asArray, asObject, asString, type JsonObject } from "../../json/value.js";
import { keptHeaders, Redactor } from "../../recording/redact.js";
import { headersOf, parseBody, routeOf } from "./entry.js";

/** A HAR entry in the shape of a recorded exchange, its credentials gone. `undefined` for other traffic. */
export function exchangeOfHar(entry: JsonObject): JsonObject | undefined {
  const [request, response] = [asObject(entry.request), asObject(entry.response)];
  const address = asString(request.url) ?? "";
  const headers = headersOf(asArray(request.headers).map((header) => [asObject(header).name, asObject(header).value]));
  if (!URL.canParse(address) || !routeOf(request.method, address, headers)) return undefined;

  const url = new URL(address);
  const redactor = new Redactor(address, headers);
  const sent = textOf(request.postData);
  // Redaction recurses, so a body that is nested too deep must be refused before it.
  const body = sent && parseBody(sent) && redactor.requestBody(sent);
  const answer = textOf(response.content);
  return {
    startedAt: entry.startedDateTime,
    durationMs: entry.time,
    request: { method: "POST", url: url.origin + url.pathname, headers: keptHeaders(headers), body },
    // Browsers write 0 or -1 for a request that got no answer.
    ...(Number(response.status) > 0 && {
      response: { status: response.status, body: answer && redactor.text(answer) },
    }),
  };
}

function textOf(content: unknown): string | undefined {
  const { text, encoding } = asObject(content);
  return typeof text === "string" && encoding === "base64" ? Buffer.from(text, "base64").toString() : asString(text);
}
