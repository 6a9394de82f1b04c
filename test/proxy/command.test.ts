import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { folderWith, toolmend } from "../support/cli.js";
import { begin, CLEAN, FAULTY, rawUpstream, responseTo, send, spawnProxy } from "./support.js";

test("it listens on loopback, mends, logs each cause once, records, and has no key of its own", async () => {
  const upstream = await rawUpstream();
  const file = join(folderWith(), "log.jsonl");
  const proxy = await spawnProxy(upstream.url, ["--record", file], { ANTHROPIC_API_KEY: "dummy-of-the-proxy" });
  for (const _ of [1, 2]) await send(proxy, FAULTY, { headers: { "x-api-key": "dummy-of-the-client" } });
  await fetch(`${proxy.url}/v1/models`);
  proxy.child.kill("SIGTERM");
  const [log, recording] = [await text(proxy.child.stderr), readFileSync(file, "utf8")];

  expect(proxy.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect(await proxy.exited).toBe(0);
  expect(log.match(/messages\/empty-text/g)).toHaveLength(1);
  expect(JSON.stringify(upstream.requests.map(({ headers }) => headers))).not.toContain("dummy-of-the-proxy");
  expect(log + recording).not.toContain("dummy");
  const exchange = { events: [{ rule: "messages/empty-text" }], request: { body: String(upstream.requests[0].body) } };
  expect(
    recording
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([exchange, exchange]);
});

test("its flags reach the rules and the limit", async () => {
  const upstream = await rawUpstream();
  const proxy = await spawnProxy(upstream.url, ["--rule", "messages/*=off", "--max-body", "1"]);
  await send(proxy, FAULTY);
  expect(String(upstream.requests[0].body)).toBe(FAULTY);
  expect((await send(proxy, CLEAN + " ".repeat(2 ** 20))).status).toBe(413);
});

test("variables set flags, and the command line wins", async () => {
  const upstream = await rawUpstream();
  const proxy = await spawnProxy(upstream.url, ["--mode", "repair"], {
    TOOLMEND_MODE: "throw",
    TOOLMEND_MAX_BODY: "1",
    TOOLMEND_VIA: "false",
    TOOLMEND_QUIET: "false",
    TOOLMEND_LOG_FORMAT: "json",
    TOOLMEND_LOG_HEADER: "x-tenant, traceparent",
    TOOLMEND_RECORD: "",
    // Kubernetes sets this for a Service that is named toolmend-admin.
    TOOLMEND_ADMIN_PORT: "tcp://127.0.0.1:80",
  });
  const response = await send(proxy, FAULTY, { headers: { "x-tenant": "acme" } });
  expect([response.status, response.headers.via]).toEqual([200, undefined]);
  expect(JSON.parse(await once(proxy.child.stderr, "data"))).toMatchObject({ headers: { "x-tenant": "acme" } });
  expect((await send(proxy, CLEAN + " ".repeat(2 ** 20))).status).toBe(413);
});

test.each([
  [{ TOOLMEND_UNSAFE: "maybe" }, /TOOLMEND_UNSAFE must be true or false/],
  [{ TOOLMEND_MAX_BODY: "lots" }, /TOOLMEND_MAX_BODY.+whole number/],
])("a wrong variable is named: %o", async (env, reason) => {
  const { url } = await rawUpstream();
  const result = await toolmend(["proxy"], { env: { TOOLMEND_UPSTREAM: url, ...env } });
  expect(result).toMatchObject({ code: 2, stderr: expect.stringMatching(reason) });
});

test("the first signal lets open requests go on, and the second cuts them", async () => {
  const upstream = await rawUpstream((outgoing) => outgoing.write("open"));
  const proxy = await spawnProxy(upstream.url);
  const first = await responseTo(begin(proxy).end(CLEAN));
  const second = await responseTo(begin(proxy).end(CLEAN));

  proxy.child.kill("SIGINT");
  await once(proxy.child.stderr, "data");
  upstream.requests[0].outgoing.end(" and whole");
  expect(await text(first)).toBe("open and whole");

  proxy.child.kill("SIGINT");
  await expect(text(second)).rejects.toThrow("aborted");
  expect(await proxy.exited).toBe(0);
});

test.each([
  [() => [], /required option '--upstream/],
  [({ host }) => ["--upstream", host], /starts with https/],
  [({ host }) => ["--upstream", `http://me:secret@${host}`], /no login/],
  [({ href, port }) => ["--upstream", href, "--port", port], /own port/],
  [({ href }) => ["--upstream", href, "--port", "80a"], /whole number/],
  [({ href }) => ["--upstream", href, "--host", ""], /Give an address/],
  [({ href }) => ["--upstream", href, "--apply", "no/such"], /no rule/],
  [({ href }) => ["--upstream", href, "--log-header", "x-api-key"], /may hold a credential/],
  [({ href }, taken) => ["--upstream", href, "--port", "0", "--admin-port", taken.port], /cannot listen/],
  [({ href }) => ["--upstream", href, "--record", "missing/log.jsonl"], /cannot record to .+: no such file/],
  [({ href }, taken) => ["--upstream", href, "--port", taken.port], /cannot listen.+already in use/],
])("an unusable call exits with 2 and says why (%#)", async (argsOf, reason) => {
  const urls = [await rawUpstream(), await rawUpstream()].map(({ url }) => new URL(url));
  const { code, stderr } = await toolmend(["proxy", ...argsOf(...urls)]);
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringMatching(reason) });
  expect(stderr).not.toMatch(/secret|\n\s+at /);
});
