import { canonicalModelId, findModel, type ModelOverrides } from "../../api/find-model.js";
import { EFFORTS, MODELS, THINKING_MODES } from "../../api/models.js";
import type { JsonObject } from "../../json/value.js";
import { RequestError } from "../request-error.js";

/** The answer of the Models API, from the model table. `undefined` for a path that is not one of its own. */
export function modelsResponse({ pathname }: URL, overrides: ModelOverrides = {}): JsonObject | undefined {
  const [isMatch, id] = /\/v1\/models(?:\/([^/]+))?$/.exec(pathname) ?? [];
  if (!isMatch) return undefined;
  if (id !== undefined) {
    requireKnownModel(id, overrides);
    return describeModel(id, overrides);
  }
  const ids = Object.keys({ ...MODELS, ...overrides });
  const data = ids.map((each) => describeModel(each, overrides));
  return { data, has_more: false, first_id: ids[0], last_id: ids.at(-1) };
}

export function requireKnownModel(id: string, overrides: ModelOverrides = {}): void {
  const isKnown = Object.hasOwn(overrides, id) || Object.keys(findModel(id, overrides)).length > 0;
  if (!isKnown) throw new RequestError(404, `model: ${id}`);
}

function describeModel(id: string, overrides: ModelOverrides): JsonObject {
  const { thinking = [], efforts = EFFORTS, ...model } = findModel(id, overrides);
  const supportOf = (all: readonly string[], taken: readonly string[]): JsonObject =>
    Object.fromEntries(all.map((name) => [name, { supported: taken.includes(name) }]));
  return {
    type: "model",
    id,
    display_name: displayName(canonicalModelId(id)),
    // The API's own value for a release date that is not known.
    created_at: new Date(0).toISOString(),
    max_tokens: model.maxOutputTokens ?? null,
    capabilities: {
      async_tools: { supported: model.asyncTools ?? false },
      structured_outputs: { supported: model.structuredOutput ?? false },
      effort: { supported: efforts.length > 0, ...supportOf(EFFORTS, efforts) },
      thinking: { supported: thinking.length > 0, types: supportOf(THINKING_MODES, thinking) },
    },
  };
}

const displayName = (id: string): string =>
  id
    .replace(/(?<=\d)-(?=\d)/g, ".")
    .replaceAll("-", " ")
    .replace(/\b[a-z]/g, (initial) => initial.toUpperCase());
