import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { interleaved } from "./doctor-logs.mjs";

const TURNS = 200;

/** The tests' writer is TypeScript, so it is compiled first. */
async function loadWriter() {
  const entryPoints = ["test/logs/transcript-writer.ts"];
  const { outputFiles } = await build({
    entryPoints,
    bundle: true,
    format: "esm",
    platform: "node",
    mainFields: ["module"],
    external: ["yaml"],
    write: false,
  });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}

/** Fills a folder with Claude Code transcripts. They are copies of one long session, each with its own ids. */
export async function writeTranscripts(folder, bytes) {
  const { SESSION, TranscriptWriter } = await loadWriter();
  const writer = new TranscriptWriter();
  const exchanges = interleaved({ width: 1, turns: TURNS, resultLines: 400 });
  let missesInEach = 0;
  for (let turn = 0; turn < TURNS; turn++) {
    const { body, answer, misses } = exchanges.next().value;
    const request = JSON.parse(body);
    writer.user(request.messages.at(-1).content).request(request);
    writer.response({ ...JSON.parse(answer), role: "assistant", model: request.model });
    if (misses) missesInEach++;
  }

  mkdirSync(folder);
  const { text } = writer;
  const copies = Math.ceil(bytes / Buffer.byteLength(text));
  for (let copy = 0; copy < copies; copy++) {
    const id = String(copy).padStart(8, "0") + SESSION.slice(8);
    writeFileSync(
      join(folder, `${id}.jsonl`),
      text.replaceAll(SESSION, id).replace(/"(msg_|request-|record-)(?=\d)/g, `"$1${copy}x`),
    );
  }
  return { requests: copies * TURNS, misses: copies * missesInEach };
}
