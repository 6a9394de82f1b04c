import type { Explanation } from "../../explain/explanation.js";
import type { Symptom } from "../../explain/symptoms.js";
import { isObject } from "../../json/value.js";
import type { Example } from "../../rules/rule.js";
import { type Colours, printable } from "../terminal.js";

const MOST_PLACES = 5;

/** How sure an answer is, where that is less than certain. */
const CAVEATS: Partial<Record<Explanation["match"], string>> = {
  fragment: "only a part of this error's wording was found",
  place: "the request has this fault where the error points",
};

export function symptomsAsText(symptoms: readonly Symptom[], colours: Colours): string {
  return table(
    symptoms.map(({ id, title }) => [id, title]),
    colours,
  ).join("\n");
}

/** The likeliest answer in full, and the others in a line each unless the request bears them out. */
export function explanationsAsText(explanations: readonly Explanation[], colours: Colours): string {
  const isFamily = explanations.length > 1 && explanations[0]?.match === "id";
  const inFull = explanations.filter(({ findings }, index) => findings?.length || (index === 0 && !isFamily));
  const others = table(
    explanations.filter((each) => !inFull.includes(each)).map(({ rule, summary }) => [rule, summary]),
    colours,
  );
  const sections = inFull.map((each) => inDetail(each, colours));
  if (others.length > 0) sections.push(isFamily ? others : ["It may also be:", ...others.map((row) => `  ${row}`)]);
  return sections.map((lines) => lines.join("\n")).join("\n\n");
}

function inDetail(explanation: Explanation, colours: Colours): string[] {
  const { rule, match, summary, why, hint, related = [], example, tool, findings = [] } = explanation;
  const line = (label: string, words: string | undefined): string[] =>
    words ? [`  ${colours.dim(`${label}:`)} ${printable(words)}`] : [];
  const places = findings
    .slice(0, MOST_PLACES)
    .flatMap((finding) => [
      ...line(`at ${printable(finding.path) || "the top"}`, finding.message),
      ...line("  hint", finding.hint === hint ? undefined : finding.hint),
      ...line("  fix", finding.action && `${finding.action} (${finding.fix}; toolmend fix --apply ${finding.rule})`),
    ]);
  return [
    `${colours.bold(rule)}: ${summary}`,
    ...line("note", CAVEATS[match]),
    ...line("tool", tool),
    ...places,
    ...line("and", findings.length > MOST_PLACES ? `${findings.length - MOST_PLACES} more places` : undefined),
    ...line("why", why),
    ...line("hint", hint),
    ...line("rules", related.join(", ")),
    ...(example ? [...line("example", example.title), ...exampleLines(example, colours)] : []),
  ];
}

function exampleLines({ request, context = {}, repaired = {} }: Example, colours: Colours): string[] {
  const parts = Object.entries({ given: context, request, repaired }).filter(
    ([, fields]) => Object.keys(fields).length > 0,
  );
  return parts.flatMap(([label, fields]) => [`    ${colours.dim(`${label}:`)}`, ...outline(fields, "      ")]);
}

/** A field a line, and a message or a tool a line. */
function outline(fields: object, indent: string): string[] {
  return Object.entries(fields).flatMap(([key, value]) => {
    const json = JSON.stringify(value) ?? "(removed)";
    if (json.length <= 80) return [`${indent}${key}: ${json}`];
    if (isObject(value)) return [`${indent}${key}:`, ...outline(value, `${indent}  `)];
    const entries = Array.isArray(value) ? value.map((entry) => JSON.stringify(entry)) : [json];
    return [`${indent}${key}:`, ...entries.map((entry) => `${indent}  ${entry}`)];
  });
}

function table(rows: readonly [id: string, words: string][], colours: Colours): string[] {
  const width = Math.max(...rows.map(([id]) => id.length));
  return rows.map(([id, words]) => `${colours.bold(id.padEnd(width))}  ${words}`);
}
