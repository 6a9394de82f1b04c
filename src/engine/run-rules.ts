import { Rejection } from "../api/rejection.js";
import { formatPath, type Path } from "../json/value.js";
import { IndexedRequest } from "../request/indexed-request.js";
import { RULES } from "../rules/index.js";
import type { Fix, Problem, Rule, Severity } from "../rules/rule.js";
import { tooDeep } from "../rules/shape/too-deep.js";
import { type EngineOptions, isSelected, selectorsOf } from "./options.js";

/** A problem with everything settled that the options decide. */
export interface RuleFinding extends Pick<Problem, "data" | "errorPhrase" | "values"> {
  rule: Rule;
  severity: Severity;
  path: Path;
  message: string;
  hint: string;
  fix: Fix | undefined;
  /** The refusal in the options is about this. */
  confirmed: boolean;
}

/** Runs the rules in their order, and yields what each one finds. Those that are not asked for are never run. */
export function* runRules(body: unknown, options: EngineOptions): Generator<RuleFinding[]> {
  const request = new IndexedRequest(body, options);
  const rejection = options.refusal ? new Rejection(options.refusal) : undefined;
  const explained = new Set<string>();
  const isExplained = (path: Path): boolean => path.some((_, end) => explained.has(formatPath(path.slice(0, end + 1))));

  for (const rule of request.scan.tooDeep ? [tooDeep] : RULES) {
    const grade = gradeOf(rule, options);
    if (grade === "off") continue;
    if (options.skipAdvice && (grade ?? rule.severity) === "advice" && !rejection && !isSelected(rule, options.apply))
      continue;
    const matching = rejection && rule.wording.some((wording) => rejection.matches(wording)) ? rejection : undefined;

    const problems: Problem[] = [];
    for (const each of rule.check(request, matching))
      if (!(rule.general && isExplained(each.path))) problems.push(each);
    if (problems.length === 0) continue;
    for (const { path, covers = [] } of problems) for (const each of [path, ...covers]) explained.add(formatPath(each));

    yield problems.map((problem) => ({
      rule,
      severity: grade ?? problem.severity ?? rule.severity,
      path: problem.path,
      message: problem.message,
      hint: problem.hint ?? rule.hint,
      fix: fixWithin(problem, options),
      errorPhrase: problem.errorPhrase,
      values: problem.values,
      data: problem.data,
      confirmed: matching !== undefined && problem.blamed !== false,
    }));
  }
}

function gradeOf(rule: Rule, { rules }: EngineOptions): Severity | "off" | undefined {
  return (
    rules && selectorsOf(rule).reduce<Severity | "off" | undefined>((found, name) => found ?? rules[name], undefined)
  );
}

/** A part that was given alone has nowhere to keep an edit to the rest of the request. */
function fixWithin({ fix }: Problem, { part }: EngineOptions): Fix | undefined {
  return part && fix?.edits.some(({ path }) => path[0] !== part || path.length === 1) ? undefined : fix;
}

/** Everything that the rules find, in the order in which the API reads the request. */
export function findAll(body: unknown, options: EngineOptions): RuleFinding[] {
  return inPromptOrder([...runRules(body, options)].flat());
}

export function inPromptOrder(findings: readonly RuleFinding[]): RuleFinding[] {
  return findings.toSorted((first, second) => comparePaths(first.path, second.path));
}

const PROMPT_ORDER: readonly unknown[] = ["tools", "system", "messages"];

function comparePaths(first: Path, second: Path): number {
  const bySection = PROMPT_ORDER.indexOf(first[0]) - PROMPT_ORDER.indexOf(second[0]);
  if (bySection !== 0) return bySection;
  for (const [index, key] of first.entries()) {
    const other = second[index];
    if (other === undefined) return 1;
    if (key === other) continue;
    return typeof key === "number" && typeof other === "number" ? key - other : String(key) < String(other) ? -1 : 1;
  }
  return first.length - second.length;
}
