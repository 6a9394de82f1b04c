import { hasBeta } from "../../api/context.js";
import { set } from "../../json/edit.js";
import { type Rule, safe } from "../rule.js";

export const maxTokens: Rule = {
  id: "parameters/max-tokens",
  phase: "settings",
  severity: "error",
  summary: "`max_tokens` is more than the model can write",
  why: "Each model has a ceiling, and a value copied from a larger model is refused. Lowering it to the ceiling takes nothing away. Batches and the `output-…` betas have higher ones.",
  hint: "Stay within the model's output limit.",
  wording: ["max_tokens: {n} > {max}, «which is the maximum allowed number of output tokens» for {model}"],
  examples: () => ({
    invalid: [
      {
        title: "On Haiku 4.5",
        request: { model: "claude-haiku-4-5", max_tokens: 128_000 },
        repaired: { max_tokens: 64_000 },
      },
      {
        title: "An unknown model, after its refusal",
        request: { model: "claude-haiku-9", max_tokens: 64_000 },
        context: {
          refusal: "max_tokens: 64000 > 32000, which is the maximum allowed number of output tokens for claude-haiku-9",
        },
        repaired: { max_tokens: 32_000 },
      },
    ],
    valid: [{ title: "At the ceiling", request: { max_tokens: 128_000 } }],
  }),
  *check({ body: { max_tokens }, model, modelName, context }, rejection) {
    const raised = context.batch || hasBeta(context, "output-128k") || hasBeta(context, "output-300k");
    const known = raised ? undefined : model.maxOutputTokens;
    const stated = /(\d+),\s+which\s/.exec(rejection?.text ?? "")?.[1];
    const ceiling = stated ? Number(stated) : known;
    if (typeof max_tokens !== "number" || ceiling === undefined || max_tokens <= ceiling) return;
    yield {
      path: ["max_tokens"],
      severity: known !== undefined && max_tokens > known ? "error" : "warning",
      values: { n: max_tokens, max: ceiling },
      message: `max_tokens is ${max_tokens}, and ${modelName} writes at most ${ceiling}.`,
      fix: safe(`lower it to ${ceiling}`, set(["max_tokens"], ceiling)),
    };
  },
};
