import { errorMessageOf } from "../../api/errors.js";
import type { Address } from "../../http/listen.js";
import { serve } from "../../http/serve.js";
import { mockApi } from "../../testing/mock-api.js";
import { ScriptError } from "../../testing/script/parse-reply.js";
import { loadScript } from "../../testing/script/script-file.js";
import type { RuleFlags } from "../context-flags.js";
import { UsageError } from "../errors.js";
import { readRuleFlags } from "../input/read-context.js";
import { readJsonFile } from "../input/read-json.js";
import { serveUntilStopped } from "../serving.js";
import { printable, remark } from "../terminal.js";

export interface MockFlags extends RuleFlags, Address {
  script?: string;
  refuseDoubtful?: boolean;
}

export async function runMock({ script, refuseDoubtful, host, port, ...flags }: MockFlags): Promise<void> {
  const server = mockApi({ ...(await readRuleFlags(flags)), refuseDoubtful });
  try {
    if (script !== undefined) loadScript(server, await readJsonFile(script));
  } catch (error) {
    throw error instanceof ScriptError ? new UsageError(`${script}: ${error.message}`) : error;
  }

  async function answer(request: Request): Promise<Response> {
    const response = await server.fetch(request);
    if (!response.ok) {
      const rule = response.headers.get("toolmend-refused-by");
      const reason = `${rule ? `(${rule}) ` : ""}${errorMessageOf(await response.clone().json())}`;
      remark(printable(`${request.method} ${new URL(request.url).pathname}: ${response.status} ${reason}`));
    }
    return response;
  }
  await serveUntilStopped("mock", () => serve(answer, { host, port }));
}
