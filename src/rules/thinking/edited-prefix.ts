import { THINKING_BOUND } from "../../api/rejection.js";
import { removeBlocks } from "../../fixes/content-edits.js";
import { valueAt } from "../../json/value.js";
import { findPrefixEdit, previousWithResponse } from "../../prefix/thinking-edit.js";
import { assistant, baseRequest, cached, question, text, thinking, tool, user, weather } from "../example-parts.js";
import { type Rule, safe, unsafe } from "../rule.js";

export const editedPrefix: Rule = {
  id: "thinking/edited-prefix",
  phase: "thinking",
  severity: "error",
  summary: "Something before a thinking block has changed",
  why: "On the newest models a signature binds its block to the system prompt, the loaded tools and all earlier messages. Given `previous`, the edit is named. It is an error where the model always checks, and a warning where the account decides. Undoing the edit keeps the reasoning; the fix gives it up, and is unsafe until the API has refused.",
  hint: "Undo the edit. Add new instructions as a system message at the end, and new tools as deferred ones.",
  wording: [THINKING_BOUND],
  examples: () => {
    const content = [thinking("s1"), text("Cold.")];
    const before = {
      ...baseRequest,
      model: "claude-opus-5-6",
      system: "It is 09:14.",
      tools: [weather, tool("get_time")],
    };
    const context = { previous: { request: before, response: { content } } };
    const next = { ...before, messages: [question, assistant(...content), user("Thanks.")] };
    return {
      invalid: [
        {
          title: "A clock in the system prompt",
          request: { ...next, system: "It is 09:20." },
          context,
          mended: { messages: [question, assistant(text("Cold.")), user("Thanks.")] },
        },
      ],
      valid: [
        {
          title: "Tools reordered, and a cache marker added",
          request: { ...next, tools: [tool("get_time"), { ...weather, ...cached() }] },
          context,
        },
        {
          title: "A model without the check",
          request: { ...next, model: "claude-opus-5", system: "It is 09:20." },
          context,
        },
      ],
    };
  },
  *check(request, rejection) {
    const before = request.thinkingBlocks.length > 0 ? previousWithResponse(request) : undefined;
    if (!before) return;
    const checks = [request.model.prefixCheck, before.model.prefixCheck];
    const behaviour = valueAt(request.body, ["thinking", "block_binding", "prefix_mismatch_behavior"]);
    const applies =
      checks.every((each) => each === "always" || each === "by-account") &&
      behaviour !== "drop_block" &&
      !request.context.batch;
    if (!applies && !rejection) return;

    const edit = findPrefixEdit(before, request);
    if (!edit) return;
    const stale = request.thinkingBlocks.slice(request.thinkingBlocks.indexOf(edit.firstStale));
    const enforced = applies && (behaviour === "error" || request.model.prefixCheck === "always");
    yield {
      path: edit.firstStale.path,
      severity: enforced && edit.certain ? "error" : "warning",
      message: `This thinking block is bound to what came before it, and ${edit.description}.`,
      data: { changed: edit.level },
      fix: (rejection ? safe : unsafe)("remove this thinking and all after it", removeBlocks(stale)),
    };
  },
};
