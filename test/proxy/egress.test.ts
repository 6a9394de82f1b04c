import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { createProxy } from "proxy";
import { expect, onTestFinished, test, vi } from "vitest";
import { egressAgentFor } from "../../src/proxy/upstream/egress.js";
import { folderWith } from "../support/cli.js";
import { CLEAN, FAULTY, proxyTo, rawUpstream, send, spawnProxy } from "./support.js";

const LOGIN = "user:p%40ss";

async function portOf(server) {
  onTestFinished(() => server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

/** A forward proxy that demands a login, and lists what it is asked for. */
async function egressProxy(server = http.createServer()) {
  const asked = [];
  createProxy(server).authenticate = ({ method, url, headers }) => {
    asked.push(`${method} ${url}`);
    return headers["proxy-authorization"] === `Basic ${btoa(decodeURIComponent(LOGIN))}`;
  };
  return { asked, host: `127.0.0.1:${await portOf(server)}` };
}

/** An HTTPS upstream that echoes the request. Its certificate is for 127.0.0.1 alone. */
async function tlsUpstream() {
  const folder = folderWith();
  const command = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test";
  execFileSync("openssl", [...command.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"], {
    cwd: folder,
    stdio: "ignore",
  });
  const keys = { key: readFileSync(join(folder, "key")), cert: readFileSync(join(folder, "cert")) };
  const server = https.createServer(keys, async (incoming, outgoing) => outgoing.end(await buffer(incoming)));
  const host = `127.0.0.1:${await portOf(server)}`;
  return { host, url: `https://${host}`, keys, trust: { NODE_EXTRA_CA_CERTS: join(folder, "cert") } };
}

function setVariables(variables) {
  for (const name of Object.keys(process.env)) if (/proxy$/i.test(name)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

test.each(["http", "https"])("TLS goes through one CONNECT tunnel of an %s proxy", async (scheme) => {
  const upstream = await tlsUpstream();
  const egress = await egressProxy(scheme === "https" ? https.createServer(upstream.keys) : undefined);
  const env = { HTTPS_PROXY: `${scheme}://${LOGIN}@${egress.host}`, ...upstream.trust };
  const proxy = await spawnProxy(upstream.url, ["--use-env-proxy"], env);

  expect(String((await send(proxy, CLEAN)).body)).toBe(CLEAN);
  expect(JSON.parse((await send(proxy, FAULTY)).body).messages[0].content).toHaveLength(1);
  expect(egress.asked).toEqual([`CONNECT ${upstream.host}`]);
});

test.each([
  ["an untrusted certificate", LOGIN, /SELF_SIGNED_CERT/],
  ["a wrong login", "user:secret", /egress proxy answered 407/],
])("%s gives a 502 and a log line that name the cause", async (_, login, cause) => {
  const [upstream, egress, lines] = [await tlsUpstream(), await egressProxy(), []];
  setVariables({ HTTPS_PROXY: `${login}@${egress.host}` });
  const proxy = await proxyTo(upstream.url, { useEnvProxy: true, log: (line) => lines.push(line) });
  const { status, body } = await send(proxy, CLEAN);
  await proxy.close();
  expect([status, String(body), ...lines]).toEqual([502, expect.stringMatching(cause), expect.stringMatching(cause)]);
  expect(body + lines.join()).not.toContain(login);
});

test.each([
  [true, {}, 3],
  [true, { NO_PROXY: "example.test, 127.0.0.1" }, 0],
  [undefined, {}, 0],
])("with useEnvProxy %s and %o, HTTP_PROXY gets %i requests for loopback", async (useEnvProxy, variables, count) => {
  const [upstream, egress] = [await rawUpstream(), await egressProxy()];
  setVariables({ HTTP_PROXY: `http://${LOGIN}@${egress.host}`, ...variables });
  const proxy = await proxyTo(upstream.url, { useEnvProxy });
  for (const path of ["/v1/messages", "/v1/messages", "/v1/files"]) await send(proxy, CLEAN, { path });

  expect(upstream.requests.map(({ body }) => String(body))).toEqual([CLEAN, CLEAN, CLEAN]);
  expect(upstream.requests[0].headers).not.toHaveProperty("proxy-authorization");
  expect(egress.asked).toHaveLength(count);
});

test.each([
  ["example.test", false],
  [".example.test", false],
  ["*", false],
  ["ample.test", true],
  ["api.example.test:8443", true],
])("with NO_PROXY=%s, api.example.test has an egress proxy: %s", (NO_PROXY, expected) => {
  setVariables({ HTTPS_PROXY: "http://127.0.0.1:1", NO_PROXY });
  expect(egressAgentFor(new URL("https://api.example.test")) !== undefined).toBe(expected);
});

test("a SOCKS proxy is declined without showing its password", () => {
  setVariables({ ALL_PROXY: "socks5://user:secret@127.0.0.1:1" });
  expect(() => egressAgentFor(new URL("https://api.example.test"))).toThrow(/^(?!.*secret).+http:\/\/ or https:\/\//);
});
