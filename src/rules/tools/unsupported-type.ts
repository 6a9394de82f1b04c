import { quote } from "../describe.js";
import { type Rule, severityForModel } from "../rule.js";

export const unsupportedType: Rule = {
  id: "tools/unsupported-type",
  phase: "tools",
  severity: "error",
  summary: "The model does not take this version of a built-in tool",
  why: "Each model takes certain versions of Anthropic's tools. There is no fix, since another version has other actions, which your code must carry out. Bedrock still takes some that the Claude API does not.",
  hint: "Move to the version that the model takes. The API's error lists them.",
  wording: [
    "'{model}' «does not support tool types»: {type}.…",
    "«tool type» '{type}' «is not supported for this model»",
  ],
  examples: () => {
    const tools = [{ type: "computer_20251124", name: "computer", display_width_px: 1024, display_height_px: 768 }];
    return {
      invalid: [{ title: "An older computer tool", request: { model: "claude-opus-5-5", tools } }],
      valid: [{ title: "On Bedrock", request: { model: "us.anthropic.claude-opus-5-5", tools } }],
    };
  },
  *check({ allTools, model, modelName, context }, rejection) {
    for (const each of allTools) {
      const listed = context.platform !== "bedrock" && model.refusedToolTypes?.includes(each.type) === true;
      const named = each.type !== "custom" && rejection?.text.split("Did you mean")[0]?.includes(each.type);
      const severity = severityForModel(listed, named ? rejection : undefined);
      if (severity)
        yield {
          path: [...each.path, "type"],
          severity,
          message: `${modelName} does not take tools of type ${quote(each.type)}.`,
        };
    }
  },
};
