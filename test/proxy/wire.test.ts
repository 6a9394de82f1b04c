import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { begin, CLEAN, FAULTY, HEADERS, proxied, proxyTo, rawUpstream, responseTo, send } from "./support.js";

const ENCODINGS = Object.entries({ gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync });

describe("what passes through", () => {
  test("a clean request and its response keep their bytes and headers", async () => {
    const answer = '{ "n": 12345678901234567890 }';
    const { proxy, upstream } = await proxied((outgoing) =>
      outgoing.writeHead(200, { "request-id": "req_1", "set-cookie": ["a=1", "b=2"] }).end(answer),
    );
    const response = await send(proxy, CLEAN, { path: "/v1/messages?beta=true" });

    expect(upstream.requests).toMatchObject([{ url: "/v1/messages?beta=true", body: Buffer.from(CLEAN) }]);
    expect(upstream.requests[0].headers).toEqual({
      ...HEADERS,
      host: new URL(upstream.url).host,
      connection: "keep-alive",
      via: "1.1 toolmend",
      "content-length": String(Buffer.byteLength(CLEAN)),
    });
    expect(String(response.body)).toBe(answer);
    expect(response.headers).toMatchObject({ "request-id": "req_1", "set-cookie": ["a=1", "b=2"] });
    expect(response.headers).not.toHaveProperty("x-toolmend");
  });

  test.each([
    [true, "1.1 edge, 1.1 toolmend"],
    [false, "1.1 edge"],
  ])("with the option via %s, the header is %s in both directions", async (via, expected) => {
    const { proxy, upstream } = await proxied((outgoing) => outgoing.setHeader("via", "1.1 edge").end("{}"), { via });
    const response = await send(proxy, FAULTY, { headers: { via: "1.1 edge" } });
    expect([upstream.requests[0].headers.via, response.headers.via]).toEqual([expected, expected]);
  });

  test.each([
    ["broken JSON", Buffer.from(FAULTY.slice(0, -1)), {}],
    ["invalid UTF-8", Buffer.from(FAULTY.replace("Hi", "é"), "latin1"), {}],
    ["nothing", Buffer.alloc(0), {}],
    ["an unknown encoding", Buffer.from(FAULTY), { "content-encoding": "zstd" }],
    ["broken gzip", gzipSync(FAULTY).subarray(0, 30), { "content-encoding": "gzip" }],
  ])("a body of %s is left to the upstream", async (_, body, headers) => {
    const { proxy, upstream } = await proxied();
    expect((await send(proxy, body, { headers })).status).toBe(200);
    expect(upstream.requests).toMatchObject([{ body, headers }]);
  });

  test.each([
    ["GET", "/v1/models?limit=2", undefined, {}],
    ["HEAD", "/", undefined, {}],
    ["DELETE", "/v1/files/1", "why", { "transfer-encoding": "chunked" }],
    ["POST", "/v1/files", FAULTY, {}],
  ])("%s %s is not read, and has no limit", async (method, path, body, headers) => {
    const { proxy, upstream } = await proxied(undefined, { maxBody: 1 });
    expect((await send(proxy, body, { method, path, headers })).status).toBe(200);
    expect(upstream.requests).toMatchObject([{ method, url: path, body: Buffer.from(body ?? "") }]);
  });

  test.each([204, 400, 401, 429, 529])("status %i comes back with its text", async (status) => {
    const { proxy } = await proxied((outgoing) => outgoing.writeHead(status, { "retry-after": "3" }).end("Odd."));
    const body = Buffer.from(status === 204 ? "" : "Odd.");
    expect(await send(proxy, CLEAN)).toMatchObject({ status, body, headers: { "retry-after": "3" } });
  });

  test("hop-by-hop headers stop at the proxy, both ways", async () => {
    const hop = { connection: "x-hop", "x-hop": "1", "proxy-authorization": "Basic a", te: "trailers", upgrade: "h2c" };
    const { proxy, upstream } = await proxied((outgoing) => outgoing.writeHead(200, hop).end());
    const response = await send(proxy, CLEAN, { headers: { ...hop, expect: "100-continue" } });

    for (const headers of [upstream.requests[0].headers, response.headers]) {
      for (const [name, value] of Object.entries(hop)) expect(headers[name]).not.toBe(value);
    }
    expect(upstream.requests[0].headers).not.toHaveProperty("expect");
  });
});

describe("where requests go", () => {
  test("to the upstream and below its path, whatever the target or the host says", async () => {
    const [upstream, other] = [await rawUpstream(), await rawUpstream()];
    const proxy = await proxyTo(`${upstream.url}/base/`);
    const { host } = new URL(other.url);
    for (const path of [`${other.url}/a?b`, `//${host}/a`, `/\\${host}/a`, "/../a", "/%2e%2e/a"]) {
      await send(proxy, undefined, { method: "GET", path, headers: { host } });
    }
    const paths = ["/base/a?b", `/base//${host}/a`, `/base//${host}/a`, "/base/a", "/base/a"];
    expect(upstream.requests.map(({ url }) => url)).toEqual(paths);
    expect(other.requests).toEqual([]);
  });

  test("a redirect is handed to the client", async () => {
    const other = await rawUpstream();
    const { proxy } = await proxied((outgoing) => outgoing.writeHead(307, { location: other.url }).end());
    expect(await send(proxy, CLEAN)).toMatchObject({ status: 307, headers: { location: other.url } });
    expect(other.requests).toEqual([]);
  });

  test("the health route is answered by the proxy", async () => {
    const { proxy, upstream } = await proxied();
    expect(await (await fetch(`${proxy.url}/healthz`)).json()).toEqual({ status: "ok" });
    expect(upstream.requests).toEqual([]);
  });
});

describe.each(ENCODINGS)("%s", (encoding, compress) => {
  const headers = { "content-encoding": encoding, "accept-encoding": encoding };
  const packed = compress('{"id":"msg_1"}');
  const answer = (outgoing) =>
    outgoing.writeHead(200, { "content-encoding": encoding, "content-length": packed.length }).end(packed);

  test("stays compressed both ways on a clean call", async () => {
    const { proxy, upstream } = await proxied(answer);
    const response = await send(proxy, compress(CLEAN), { headers });
    expect(upstream.requests).toMatchObject([{ body: compress(CLEAN), headers }]);
    expect(response).toMatchObject({ body: packed, headers: { "content-encoding": encoding } });
  });

  test("is decompressed both ways on a mended call", async () => {
    const { proxy, upstream } = await proxied(answer);
    const response = await send(proxy, compress(FAULTY), { headers });
    expect(JSON.parse(upstream.requests[0].body).messages[0].content).toEqual([{ type: "text", text: "Hi" }]);
    expect(String(response.body)).toBe('{"id":"msg_1"}');
    for (const each of [upstream.requests[0], response]) expect(each.headers).not.toHaveProperty("content-encoding");
  });

  test("counts against the limit as what it decompresses to", async () => {
    const { proxy, upstream } = await proxied(answer, { maxBody: 10_000 });
    expect((await send(proxy, compress(CLEAN + " ".repeat(100_000)), { headers })).status).toBe(413);
    expect(upstream.requests).toEqual([]);
  });
});

test.each([
  ["zstd, gzip;q=0.5, *", "gzip;q=0.5"],
  ["zstd", "identity"],
  ["gzip, deflate", "gzip, deflate"],
])("of the encodings %s, the upstream is offered %s", async (offered, passed) => {
  const { proxy, upstream } = await proxied();
  await send(proxy, CLEAN, { headers: { "accept-encoding": offered } });
  expect(upstream.requests[0].headers["accept-encoding"]).toBe(passed);
});

describe("the limit", () => {
  const maxBody = Buffer.byteLength(CLEAN);

  test.each([{}, { "transfer-encoding": "chunked" }])("is exact, with headers %o", async (headers) => {
    const { proxy } = await proxied(undefined, { maxBody });
    expect((await send(proxy, CLEAN, { headers })).status).toBe(200);
    const response = await send(proxy, `${CLEAN} `, { headers });
    expect(response).toMatchObject({ status: 413, headers: { "x-should-retry": "false" } });
    expect(JSON.parse(response.body).error.type).toBe("request_too_large");
  });

  test("is told without waiting for the body", async () => {
    const { proxy } = await proxied(undefined, { maxBody });
    const outgoing = begin(proxy, { headers: { "content-length": 2 ** 40 } });
    outgoing.write("{");
    expect((await responseTo(outgoing)).statusCode).toBe(413);
  });

  test.each(["keep-alive", "close"])("reaches a client that reads only after sending (%s)", async (connection) => {
    const { proxy } = await proxied(undefined, { maxBody });
    const outgoing = begin(proxy, { headers: { connection } });
    const response = responseTo(outgoing);
    await new Promise((resolve, reject) => outgoing.on("error", reject).end(Buffer.alloc(2 ** 25), resolve));
    expect((await response).statusCode).toBe(413);
  });
});
