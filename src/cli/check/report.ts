import type { RuleFinding } from "../../engine/run-rules.js";
import { formatPath } from "../../json/value.js";
import { docsOf } from "../../rules/docs.js";
import { type Rule, SEVERITIES, type Severity } from "../../rules/rule.js";
import { plural } from "../../text/words.js";
import { type Colours, colouredSeverity, printable } from "../terminal.js";
import { describeLocation, type LocatedFinding } from "./locate.js";

/** The flags with which `toolmend fix` applies a finding's fix. */
export function flagsToFix({ rule, severity, fix, confirmed }: RuleFinding): string[] {
  if (severity !== "error" && !confirmed) return [`--apply ${rule.id}`];
  return [...(severity === "error" ? [] : ["--error …"]), ...(fix?.safety === "unsafe" ? ["--unsafe"] : [])];
}

export function heading({ severity, rule, path }: RuleFinding, colours: Colours): string {
  const where = path.length > 0 ? ` at ${printable(formatPath(path))}` : "";
  return `${colouredSeverity(severity, colours)} ${colours.bold(rule.id)}${where}`;
}

const withSeverity = (sightings: readonly LocatedFinding[], severity: Severity): LocatedFinding[] =>
  sightings.filter(({ diagnosis }) => diagnosis.severity === severity);

/** The gravest come first, since they are why the command was run. */
export function* formatFinding(sightings: readonly LocatedFinding[], colours: Colours): Generator<string> {
  const introduced = new Set<Rule>();
  const labeled = (label: string, words: string): string => `  ${colours.dim(`${label}:`)} ${printable(words)}`;
  for (const { place, diagnosis } of SEVERITIES.flatMap((severity) => withSeverity(sightings, severity))) {
    const { rule, message, hint, fix } = diagnosis;
    const lines = [
      `${printable(describeLocation(place))}: ${heading(diagnosis, colours)}`,
      `  ${printable(message)}`,
      colours.dim(`  | ${printable(place.excerpt)}`),
    ];
    if (!introduced.has(rule)) lines.push(labeled("why", docsOf(rule.id)?.why ?? rule.summary));
    if (!introduced.has(rule) || hint !== rule.hint) lines.push(labeled("hint", hint));
    if (fix) lines.push(labeled("fix", `${fix.title} (${["toolmend fix", ...flagsToFix(diagnosis)].join(" ")})`));
    introduced.add(rule);
    yield `${lines.join("\n")}\n`;
  }
}

export function summary(sightings: readonly LocatedFinding[], checked: number): string {
  const counts = SEVERITIES.flatMap((severity) => {
    const number = withSeverity(sightings, severity).length;
    return number === 0 ? [] : [plural(number, severity === "advice" ? "suggestion" : severity)];
  });
  return `${counts.join(", ") || "Nothing found"}${checked > 1 ? ` in ${checked} requests` : ""}.`;
}

const GITHUB_LEVELS: Record<Severity, string> = { error: "error", warning: "warning", advice: "notice" };

/** A workflow command of GitHub Actions, which shows the finding beside its line. */
export function asAnnotation({ place, diagnosis: { severity, rule, path, message, hint } }: LocatedFinding): string {
  const escaped = (text: unknown, reserved: RegExp): string =>
    printable(String(text)).replace(reserved, encodeURIComponent);
  const properties = Object.entries({ file: place.file, line: place.line, col: place.column, title: rule.id })
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}=${escaped(value, /[%:,]/g)}`);
  const where = [place.server, place.item, formatPath(path)].filter(Boolean).join(", ");
  return `::${GITHUB_LEVELS[severity]} ${properties.join(",")}::${escaped(`${message} ${hint} (${where})`, /%/g)}`;
}
