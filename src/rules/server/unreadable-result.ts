import { removeBlocks, replaceBlock } from "../../fixes/content-edits.js";
import { labeledOutput } from "../../fixes/tool-output.js";
import { remove } from "../../json/edit.js";
import type { JsonObject } from "../../json/value.js";
import { type Block, objectsIn } from "../../request/messages.js";
import { quote } from "../describe.js";
import { assistant, labeled, question, search, searchResult, user } from "../example-parts.js";
import { type Rule, unsafe } from "../rule.js";

export const unreadableResult: Rule = {
  id: "server/unreadable-result",
  phase: "pairing",
  severity: "warning",
  summary: "The API refused a search result's encrypted content",
  why: "Search results are encrypted, and the API refuses ones that were altered, or made by another service. Only its answer tells, so this rule is silent without one. The fix keeps titles and addresses; the pages' text is lost.",
  hint: "Store encrypted_content and encrypted_index exactly as they came.",
  wording: [
    "…«Invalid `encrypted_content`» in `search_result` block",
    "…«Invalid `encrypted_index`» in `text` block",
    "…«Failed to decrypt web search result» content",
  ],
  examples: () => {
    const saying = (...parts: JsonObject[]): JsonObject => ({
      messages: [question, assistant(...parts), user("Thanks.")],
    });
    const found = saying(
      search("srvtoolu_1"),
      searchResult("srvtoolu_1", [{ title: "Ferries", encrypted_content: "x" }]),
    );
    return {
      invalid: [
        {
          title: "After the refusal",
          request: found,
          context: { refusal: "messages.1.content.1: Invalid `encrypted_content` in `search_result` block" },
          repaired: saying(labeled("cdceaf13", "srvtoolu_1", '[{"title":"Ferries"}]')),
        },
      ],
      valid: [{ title: "No refusal", request: found }],
    };
  },
  *check(request, rejection) {
    if (!rejection) return;
    const searches = request.serverCalls.flatMap(({ block, results: [found] }) =>
      found?.type === "web_search_tool_result" && Array.isArray(found.value.content) ? [{ block, found }] : [],
    );
    const citations = request
      .blocks("text")
      .flatMap((block) => objectsIn(block, "citations"))
      .filter(({ value }) => value.type === "web_search_result_location");
    const fix = unsafe(
      "keep the search results as labelled text, without their citations",
      searches.flatMap(({ found }) => replaceBlock(found, labeledOutput(readablePart(found)))),
      removeBlocks(searches.map(({ block }) => block)),
      citations.map(({ path }) => remove(path)),
    );
    for (const { found } of searches) {
      yield {
        path: found.path,
        message: `The search results for ${quote(found.value.tool_use_id)} may be the ones refused.`,
        fix,
      };
    }
  },
};

function readablePart(block: Block): Block {
  const content = JSON.stringify(block.value.content, (key, value) =>
    key === "encrypted_content" ? undefined : value,
  );
  return { ...block, value: { ...block.value, content } };
}
