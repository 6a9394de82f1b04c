import writeFileAtomic from "write-file-atomic";
import { toFinding } from "../../engine/check.js";
import { validateOptions } from "../../engine/options.js";
import { toChange } from "../../engine/repair.js";
import { blockingFindingsOf } from "../../engine/run-repair.js";
import { UsageError } from "../errors.js";
import { type InputFlags, readInputs } from "../input/inputs.js";
import { readContextFlags } from "../input/read-context.js";
import { reasonOf } from "../input/read-text.js";
import { coloursFor, EXIT, printable, printJson, remark } from "../terminal.js";
import { type MendedInput, mendInput, withDocuments } from "./mend-input.js";
import { asDiff, asPlainJson } from "./output.js";
import { remarksOn } from "./remarks.js";

interface FixFlags extends InputFlags {
  write?: true;
  diff?: true;
  unsafe?: true;
  strict?: true;
  apply?: string[];
  format: "text" | "json";
}

export async function runFix(paths: readonly string[], flags: FixFlags): Promise<void> {
  const apply = [...(flags.apply ?? []), ...(flags.strict ? ["strict/qualifies"] : [])];
  const options = { ...(await readContextFlags(flags)), unsafe: flags.unsafe, apply };
  validateOptions(options);
  const inputs = await readInputs(paths, flags);
  if (flags.write && inputs.some(({ path }) => path === undefined)) throw new UsageError("--write needs a file.");
  if (inputs.length > 1 && !flags.write && !flags.diff && flags.format === "text") {
    throw new UsageError("several files need --write or --diff.");
  }

  const results = inputs.map((input) => mendInput(input, options));
  const left = results.flatMap(({ subjects }) => subjects).flatMap(blockingFindingsOf);
  process.exitCode = left.length > 0 ? EXIT.errorsRemain : EXIT.fine;

  if (flags.diff) for (const result of results) show(asDiff(result), true);
  if (flags.write) for (const result of results) await write(result);
  if (flags.format === "json") return printJson({ files: results.map((result) => asJson(result, !flags.write)) });
  if (!flags.diff && !flags.write) for (const result of results) show(asPlainJson(result), false);
  for (const line of remarksOn(results, options, coloursFor(process.stderr))) remark(line);
}

async function write({ input, texts }: MendedInput): Promise<void> {
  const text = withDocuments(input, texts);
  if (input.path === undefined || text === input.file.text) return;
  await writeFileAtomic(input.path, text).catch((error: unknown) => {
    throw new UsageError(`cannot write ${input.path}: ${reasonOf(error)}.`);
  });
}

/** A pipe gets the very bytes, and a terminal none that it would act on. */
function show(text: string, isDiff: boolean): void {
  const { green, red, cyan } = coloursFor(process.stdout);
  const paints: Record<string, typeof red> = isDiff ? { "+": green, "-": red, "@": cyan } : {};
  const forTerminal = (line: string): string => (paints[line.charAt(0)] ?? String)(line.replace(/[^\t]+/g, printable));
  process.stdout.write(process.stdout.isTTY ? text.split(/\r?\n/).map(forTerminal).join("\n") : text);
}

function asJson(result: MendedInput, withOutput: boolean): object {
  const { input, subjects } = result;
  return {
    file: input.file.name,
    requests: subjects.map(({ subject, outcome, fixed, remaining }) => ({
      item: subject.item,
      outcome,
      changes: fixed.map(toChange),
      findings: remaining.map(toFinding),
    })),
    // As text, since a reader of this report would round large integers.
    output: withOutput ? asPlainJson(result) : undefined,
  };
}
