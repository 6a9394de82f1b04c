import { isSearchTool } from "../api/tools.js";
import { groupBy } from "../json/value.js";
import type { IndexedRequest } from "../request/indexed-request.js";
import type { InputError } from "./grade.js";
import type { ExpectedTool, ProbePlan } from "./plan.js";
import type { ProbeRun } from "./run.js";

/** How often runs ended in the same way. */
export interface OutcomeCount {
  called: string[];
  unfinished?: string;
  /** Whether that was the right choice, whatever the input. */
  expected: boolean;
  count: number;
}

/** What was measured on one model. */
export interface ModelSummary {
  model: string;
  runs: number;
  /** The right choice, with valid input. */
  passed: number;
  passRate: number;
  /** Of the runs that had to call a tool, the share that called any. `null` where there were none. */
  callRate: number | null;
  /** Of the runs that had to call none, the share that called one. */
  unwantedCallRate: number | null;
  confusion: { expect: readonly ExpectedTool[]; outcomes: OutcomeCount[] }[];
  cases: { prompt: string; expect: readonly ExpectedTool[]; runs: number; passed: number; outcomes: OutcomeCount[] }[];
  /** `expected` is false for a tool that no case asks for. */
  neverCalled: { tool: string; expected: boolean }[];
  offSchema: (InputError & { count: number })[];
  usage: { inputTokens: number; outputTokens: number };
}

const passes = ({ isExpected, offSchema }: ProbeRun): boolean => isExpected && offSchema.length === 0;

export function summarize(
  model: string,
  runs: readonly ProbeRun[],
  plan: ProbePlan,
  declared: IndexedRequest,
): ModelSummary {
  const passed = runs.filter(passes).length;
  const byCase = groupBy(runs, (run) => run.case);
  const called = new Set(runs.flatMap((run) => run.called));
  const expected = new Set([...byCase.keys()].flatMap(({ expect }) => expect));
  const total = (field: "inputTokens" | "outputTokens"): number => runs.reduce((sum, run) => sum + run[field], 0);
  return {
    model,
    runs: runs.length,
    passed,
    passRate: passed / runs.length,
    callRate: callRate(runs.filter((run) => !run.case.expect.includes(null))),
    unwantedCallRate: callRate(runs.filter((run) => run.case.expect.every((choice) => choice === null))),
    confusion: groupEqual(runs, (run) => run.case.expect.toSorted()).map((group) => ({
      expect: group[0].case.expect,
      outcomes: outcomesOf(group),
    })),
    cases: plan.cases.map((each) => {
      const own = byCase.get(each) ?? [];
      const { label: prompt, expect } = each;
      return { prompt, expect, runs: own.length, passed: own.filter(passes).length, outcomes: outcomesOf(own) };
    }),
    neverCalled: declared.tools.flatMap(({ name, type }) =>
      name === undefined || called.has(name) || isSearchTool(type) ? [] : { tool: name, expected: expected.has(name) },
    ),
    offSchema: groupEqual(
      runs.flatMap((run) => run.offSchema),
      ({ tool, path, kind }) => [tool, path, kind],
    )
      .map((group) => ({ ...group[0], count: group.length }))
      .sort(mostFrequentFirst),
    usage: { inputTokens: total("inputTokens"), outputTokens: total("outputTokens") },
  };
}

function callRate(runs: readonly ProbeRun[]): number | null {
  return runs.length === 0 ? null : runs.filter(({ called }) => called.length > 0).length / runs.length;
}

function outcomesOf(runs: readonly ProbeRun[]): OutcomeCount[] {
  return groupEqual(runs, ({ called, unfinished }) => [called.toSorted(), unfinished])
    .map(([{ called, unfinished, isExpected }, ...others]) => ({
      called: called.toSorted(),
      unfinished,
      expected: isExpected,
      count: others.length + 1,
    }))
    .sort(mostFrequentFirst);
}

function groupEqual<T>(items: readonly T[], keyOf: (item: T) => unknown): [T, ...T[]][] {
  return [...groupBy(items, (item) => JSON.stringify(keyOf(item))).values()] as [T, ...T[]][];
}

const mostFrequentFirst = (first: { count: number }, second: { count: number }): number => second.count - first.count;
