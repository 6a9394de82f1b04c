import type { Context, Part } from "../api/context.js";
import { canonicalModelId, type ModelOverrides } from "../api/find-model.js";
import { MODELS } from "../api/models.js";
import { overrideShape } from "../api/override-shape.js";
import { complaintAbout, mismatchesOf } from "../api/shape.js";
import { formatPath, isObject } from "../json/value.js";
import { RULES } from "../rules/index.js";
import { type Rule, SEVERITIES, type Severity } from "../rules/rule.js";

export interface CheckOptions extends Context {
  /** Switches rules off or regrades them, by id or by family: `{ "tool-choice/*": "off" }`. An id wins over its family. */
  rules?: Readonly<Record<string, Severity | "off">>;
  /** Adds models to the table, or corrects it. */
  models?: ModelOverrides;
  /** The text of the 400 that this request got. It reveals, and unlocks the fixes of, the doubtful faults that match. */
  refusal?: string;
}

export interface RepairOptions extends CheckOptions {
  /** Also fits the request's settings to its model: sampling, thinking, effort and system messages. Removes no content. */
  migrate?: boolean;
  /** Also applies the fixes that change what the model is asked to do. */
  unsafe?: boolean;
  /** Rules, by id or by family, whose fixes are applied whatever their severity and their safety. */
  apply?: readonly string[];
}

export interface EngineOptions extends RepairOptions {
  part?: Part;
  /** Ids of rules that are checked, but whose fixes are never applied. */
  withhold?: readonly string[];
  /** Leaves out the rules that only advise, unless `apply` names them. */
  skipAdvice?: boolean;
}

/** A mistake in the options, as opposed to one in the request. */
export class OptionError extends TypeError {}

/** The names that select a rule, the most specific first. */
export const selectorsOf = ({ id }: Rule): string[] => [id, `${id.slice(0, id.indexOf("/"))}/*`, "*"];

export const isSelected = (rule: Rule, selectors: readonly string[] = []): boolean =>
  selectors.length > 0 && selectorsOf(rule).some((selector) => selectors.includes(selector));

const SELECTORS = new Set(RULES.flatMap(selectorsOf));
const GRADES: readonly string[] = [...SEVERITIES, "off"];

/** A misspelled rule must not pass silently: its author believes that it is off. */
export function validateOptions({ rules = {}, apply = [], models = {} }: RepairOptions): void {
  validateModels(models);
  for (const selector of [...Object.keys(rules), ...apply]) {
    if (!SELECTORS.has(selector)) throw new OptionError(`There is no rule ${JSON.stringify(selector)}.`);
  }
  for (const [selector, grade] of Object.entries(rules)) {
    if (!GRADES.includes(grade)) {
      throw new OptionError(`Rule ${selector} cannot be ${JSON.stringify(grade)}. Choose from: ${GRADES.join(", ")}.`);
    }
  }
}

function validateModels(models: ModelOverrides): void {
  if (!isObject(models))
    throw new OptionError('Models are given by id, as in { "my-model": { "like": "claude-opus-5" } }.');
  for (const [id, override] of Object.entries(models)) {
    const [mismatch] = mismatchesOf(override, overrideShape);
    if (mismatch) throw new OptionError(`Model ${formatPath([id, ...mismatch.path])} ${complaintAbout(mismatch)}.`);
    if (override.like && !Object.hasOwn(MODELS, canonicalModelId(override.like))) {
      throw new OptionError(`Model ${id} is said to be like ${override.like}, which is not in the table.`);
    }
  }
}
