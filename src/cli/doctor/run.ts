import { createReadStream, existsSync, type Stats, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { setFlagsFromString } from "node:v8";
import { LogAnalyzer } from "../../doctor/analyzer.js";
import { gapsOf } from "../../doctor/format.js";
import { renderHtml } from "../../doctor/page/page.js";
import type { Report } from "../../doctor/report.js";
import { plural } from "../../text/words.js";
import { UsageError } from "../errors.js";
import { readRuleFlags } from "../input/read-context.js";
import { reasonOf, STANDARD_INPUT } from "../input/read-text.js";
import { colorsFor, EXIT, print, printable, printJson, remark } from "../terminal.js";
import { Progress } from "./progress.js";
import { reportAsText } from "./text.js";

interface DoctorFlags {
  format: "text" | "json";
  html?: string;
  models?: string;
}

export async function runDoctor(paths: readonly string[], flags: DoctorFlags): Promise<void> {
  // Left to itself, V8 lets garbage grow to four times what is alive.
  setFlagsFromString("--heap-growing-percent=25");
  const { models } = await readRuleFlags(flags);
  const files = paths.map((path) => (path === STANDARD_INPUT ? undefined : statOf(path)));
  if (flags.html !== undefined) refuseToOverwrite(flags.html, files);

  const analyzer = new LogAnalyzer(models);
  const sizeIsKnown = files.every((file) => file?.isFile());
  const progress = new Progress(sizeIsKnown ? files.reduce((sum, file) => sum + (file?.size ?? 0), 0) : undefined);
  try {
    for (const path of paths) await analyzer.read(chunksOf(path, progress), path === STANDARD_INPUT ? undefined : path);
  } finally {
    progress.clear();
  }

  const report = analyzer.report();
  if (report.summary.requests === 0) throw new UsageError(whyEmpty(report));
  process.exitCode = report.findings.some(({ severity }) => severity === "error") ? EXIT.errorsRemain : EXIT.fine;
  if (flags.format === "json") printJson(report);
  else print(reportAsText(report, colorsFor(process.stdout)));
  for (const gap of gapsOf(report)) remark(printable(gap));
  if (flags.html !== undefined) await writePage(flags.html, report);
}

function statOf(path: string): Stats {
  try {
    return statSync(path);
  } catch (error) {
    throw new UsageError(`cannot read ${path}: ${reasonOf(error)}.`);
  }
}

/** `--html *.jsonl` would take the first log for the page. */
function refuseToOverwrite(page: string, logs: readonly (Stats | undefined)[]): void {
  const existing = existsSync(page) ? statOf(page) : undefined;
  const isRead = existing && logs.some((log) => log?.ino === existing.ino && log.dev === existing.dev);
  if (isRead || /\.(jsonl|har)$/i.test(page))
    throw new UsageError(`--html would overwrite the log ${page}. Name a page, such as report.html.`);
}

async function* chunksOf(path: string, progress: Progress): AsyncGenerator<Uint8Array> {
  try {
    for await (const chunk of path === STANDARD_INPUT ? process.stdin : createReadStream(path)) {
      progress.advance(chunk.length);
      yield chunk;
    }
  } catch (error) {
    throw new UsageError(`cannot read ${path}: ${reasonOf(error)}.`);
  }
}

function whyEmpty({ summary, skipped: [first] }: Report): string {
  const cause = first
    ? `${first.place}: ${first.reason}`
    : summary.ignored > 0
      ? `it holds only other traffic (${plural(summary.ignored, "request")})`
      : "it is empty";
  return `the log has no request to the Messages API that can be read: ${cause}. Give a recording (toolmend proxy --record) or a HAR file.`;
}

/** It quotes prompts, so like a recording it is for its owner alone. */
async function writePage(path: string, report: Report): Promise<void> {
  try {
    await writeFile(path, renderHtml(report), { mode: 0o600 });
  } catch (error) {
    throw new UsageError(`cannot write ${path}: ${reasonOf(error)}.`);
  }
  remark(`Wrote ${printable(path)}.`);
}
