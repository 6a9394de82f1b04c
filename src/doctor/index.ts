import type { ModelOverrides } from "../api/find-model.js";
import { validateOptions } from "../engine/options.js";
import type { Log } from "../formats/logs/read-log.js";
import { LogAnalyzer } from "./analyzer.js";
import type { Report } from "./report.js";

export { renderHtml } from "./page/page.js";
export type { LogFinding, Report } from "./report.js";
export type { Log };

export interface DoctorOptions {
  /** What the report calls the log, as in `run.jsonl:12`. */
  name?: string;
  /** Adds models to the table, or corrects it: their prices, for one. */
  models?: ModelOverrides;
}

/** Diagnoses a run from its recording or HAR file. What cannot be read is listed in the report, not thrown. */
export async function doctor(log: Log, { name, models }: DoctorOptions = {}): Promise<Report> {
  validateOptions({ models });
  const analyzer = new LogAnalyzer(models);
  await analyzer.read(log, name);
  return analyzer.report();
}
