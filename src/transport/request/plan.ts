import { maskCredentials } from "../../api/credentials.js";
import { Rejection } from "../../api/rejection.js";
import { toFinding } from "../../engine/check.js";
import { toChange } from "../../engine/repair.js";
import type { FixableFinding } from "../../engine/run-repair.js";
import type { RuleFinding } from "../../engine/run-rules.js";
import { JsonDocument } from "../../json/document.js";
import { asObject, asString } from "../../json/value.js";
import { Redactor } from "../../recording/redact.js";
import { refusedBlock } from "../../rules/thinking/refused-block.js";
import type { UnsupportedFeature } from "../events.js";
import { type Emulation, emulate, isEmulated, isForcingRule } from "../forced/emulation.js";
import { restoredChoice } from "../forced/restored-choice.js";
import { circumstancesOf, hasStrictTools, isForPendingCall, LACKS, lackIn, WITHOUT_STRICT } from "../lacks.js";
import type { Settings } from "../options.js";
import type { Memory } from "../recovery/memory.js";
import { Recovery } from "../recovery/recovery.js";
import type { Reporter } from "../reporting/reporter.js";
import type { ApiCall } from "./api-call.js";
import { engineOptionsOf, firstDraft, type RepairState, withRemedy } from "./repair-state.js";

/** Enough for a new model that refuses a forced call, then `strict`, then the history, and then its thinking. */
export const MAX_RESENDS = 5;
const MAX_REFUSAL_LENGTH = 4000;

export interface RequestContext {
  call: ApiCall;
  settings: Settings;
  memory: Memory;
  reporter: Reporter;
  /** Aborted when the application cancels a body that is produced here. */
  leaving: AbortController;
  /** When a held stream last had an event. */
  heardAt: number;
}

/** Decides what one call sends: at first, after a refusal, and after an attempt that missed. It sends nothing itself. */
export class Plan {
  draft: RepairState;
  emulation: Emulation | undefined;
  /** `undefined` where the application's own bytes go out. */
  text: string | undefined;

  readonly #given: JsonDocument;
  readonly #recovery = new Recovery();
  readonly #lacks = new Set<UnsupportedFeature>();
  readonly #refused = new Set<string>();
  readonly #told = new Set<FixableFinding>();
  #reminder = "";
  #canInstruct = true;
  /** It is learned only once the request passes without it. */
  #suspectsStrict = false;

  private constructor(readonly flight: RequestContext) {
    const { call, settings } = flight;
    this.#given = new JsonDocument(call.body, call.text);
    this.draft = firstDraft(
      this.#given.edited(restoredChoice(call.body, call.headers)),
      engineOptionsOf(call, settings),
    );
  }

  static async make(flight: RequestContext): Promise<Plan> {
    const plan = new Plan(flight);
    await plan.#recall();
    plan.#compose();
    plan.#tellChanges();
    const errors = plan.draft.remaining.filter(({ severity }) => severity === "error");
    plan.#tellFound(errors.filter(({ rule }) => !(plan.emulation && isForcingRule(rule))));
    if (plan.emulation) plan.#tellEmulation();
    return plan;
  }

  /** Whether there is something else to send. */
  async answer(status: number, errorText: string): Promise<boolean> {
    const { call, reporter } = this.flight;
    this.#refused.add(this.text ?? call.text());
    if (this.#refused.size > MAX_RESENDS) return false;

    const wasEmulated = this.emulation !== undefined;
    const rejection = new Rejection(errorText.slice(0, MAX_REFUSAL_LENGTH));
    if (status === 400) await this.#adapt(rejection);
    else this.#lacks.add("added-strict");
    this.#compose();
    if (this.#refused.has(this.text ?? call.text())) return false;

    // A gateway may repeat the key in its error.
    const said = maskCredentials(new Redactor(call.url, call.headers).text(rejection.text));
    reporter.tell({ type: "resent", cause: `${status}`, message: `The API said: ${said}` });
    this.#tellChanges();
    if (this.emulation && !wasEmulated) this.#tellEmulation();
    return true;
  }

  /** Asks for the forced call again, with these words added to the instruction. */
  remind(reminder: string): void {
    this.#reminder = reminder;
    this.#compose();
  }

  async accepted(): Promise<void> {
    const { call, memory } = this.flight;
    if (this.#suspectsStrict) await this.#learn("added-strict");
    this.#suspectsStrict = false;
    if (this.#refused.size > 0 && this.draft.remedies.length > 0) await memory.remember(call, this.draft.remedies);
  }

  async #recall(): Promise<void> {
    const { call, memory } = this.flight;
    for (const remedy of await memory.remedies(call)) this.draft = withRemedy(this.draft, remedy);

    const { value } = this.draft.document;
    const { type = "auto" } = asObject(value.tool_choice);
    if (type === "auto" && !hasStrictTools(value)) return;
    const known = await memory.lacks(call);
    for (const lack of Object.keys(LACKS) as UnsupportedFeature[]) {
      if (known.includes(circumstancesOf(lack, call))) this.#lacks.add(lack);
    }
  }

  async #adapt(rejection: Rejection): Promise<void> {
    const answered = this.#recovery.answer(this.draft, rejection);
    const lack = lackIn(rejection, answered, this.emulation);
    if (answered.document !== this.draft.document) {
      this.draft = answered;
      if (lack === "strict") await this.#doWithout(lack);
    } else if (lack) await this.#doWithout(lack);
    else if (isForPendingCall(rejection, this.emulation)) this.#canInstruct = false;
    else this.#tellFound(answered.remaining.filter(({ confirmed, severity }) => confirmed && severity !== "error"));
  }

  async #doWithout(lack: UnsupportedFeature): Promise<void> {
    this.#lacks.add(lack);
    if (lack === "added-strict") this.#suspectsStrict = true;
    else await this.#learn(lack);
  }

  async #learn(lack: UnsupportedFeature): Promise<void> {
    const { call, memory, reporter } = this.flight;
    await memory.learn(call, circumstancesOf(lack, call)).catch((error) => reporter.ownFailure(error));
    const model = call.context.model ?? asString(call.body.model) ?? "The model";
    reporter.tell({ type: "learned", cause: lack, message: `On this upstream, ${model} refuses ${LACKS[lack]}.` });
  }

  #compose(): void {
    const lacks = this.#lacks;
    if (lacks.has("strict") && hasStrictTools(this.draft.document.value)) {
      this.draft = withRemedy(this.draft, WITHOUT_STRICT);
    }
    const emulates = !this.flight.call.hasOpaqueResponse && isEmulated(this.draft, lacks);
    const wishes = { lacks, reminder: this.#reminder, canInstruct: this.#canInstruct };
    this.emulation = emulates ? emulate(this.draft, wishes) : undefined;
    const { document } = this.emulation ?? this.draft;
    this.text = document === this.#given ? undefined : document.text;
  }

  #tellChanges(): void {
    for (const change of this.draft.fixed) {
      if (this.#told.has(change)) continue;
      this.#told.add(change);
      this.flight.reporter.tell({ type: change.rule === refusedBlock ? "recovered" : "repaired", ...toChange(change) });
    }
  }

  #tellFound(faults: readonly RuleFinding[]): void {
    for (const fault of faults) {
      this.flight.reporter.tell({ type: "found", ...toFinding({ ...fault, path: this.draft.originOf(fault.path) }) });
    }
  }

  #tellEmulation(): void {
    const message = `${this.emulation?.request.modelName} does not take this forced call, so it is asked for and verified.`;
    this.flight.reporter.tell({ type: "emulated", cause: "forced-call", message });
  }
}
