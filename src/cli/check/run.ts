import { blockingFindingsOf } from "../../engine/run-repair.js";
import { findAll } from "../../engine/run-rules.js";
import { countSubjects, type InputFlags, optionsFor, readInputs } from "../input/inputs.js";
import { readContextFlags } from "../input/read-context.js";
import { coloursFor, EXIT, print, printJson, remark } from "../terminal.js";
import { locateFinding, sightingAsJson } from "./locate.js";
import { asAnnotation, formatFinding, summary } from "./report.js";

interface CheckFlags extends InputFlags {
  format: "text" | "json" | "github";
}

export async function runCheck(paths: readonly string[], flags: CheckFlags): Promise<void> {
  const options = await readContextFlags(flags);
  const inputs = await readInputs(paths, flags);
  const sightings = inputs.flatMap((input) =>
    input.documents.flatMap((document) =>
      document.subjects.flatMap((subject) =>
        findAll(subject.request, optionsFor(subject, options)).map((each) =>
          locateFinding(input, document, subject, each),
        ),
      ),
    ),
  );
  const checked = countSubjects(inputs);
  process.exitCode =
    blockingFindingsOf({ fixed: [], remaining: sightings.map(({ diagnosis }) => diagnosis) }).length > 0
      ? EXIT.errorsRemain
      : EXIT.fine;

  if (flags.format === "json") return printJson({ checked, findings: sightings.map(sightingAsJson) });
  const report =
    flags.format === "github" ? sightings.map(asAnnotation) : formatFinding(sightings, coloursFor(process.stdout));
  for (const entry of report) print(entry);
  remark(summary(sightings, checked));
}
