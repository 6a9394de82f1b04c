import { isSearchTool, MAX_DEFERRED_TOOLS } from "../../api/tools.js";
import { type Edit, remove } from "../../json/edit.js";
import type { JsonObject } from "../../json/value.js";
import type { IndexedTool } from "../../request/tools.js";
import { describeTool } from "../describe.js";
import { tool, toolSearch, weather } from "../example-parts.js";
import { type Rule, safe } from "../rule.js";

export const deferral: Rule = {
  id: "tools/deferral",
  phase: "tools",
  severity: "error",
  summary: "No tool is loaded, or the search tool is not",
  why: `Deferred tools are found through a tool that is loaded, so at least one must be, and the search tool always. At most ${MAX_DEFERRED_TOOLS.toLocaleString("en")} can be deferred. Where there is no search tool the fix loads them all, since the rest could not be reached.`,
  hint: "Leave defer_loading off the search tool, and off the few tools that are used most.",
  wording: [
    "At least one tool must have defer_loading=false. «All tools cannot be deferred».",
    "«All tools have defer_loading: true»",
  ],
  examples: () => {
    const defer = (each: JsonObject): JsonObject => ({ ...each, defer_loading: true });
    return {
      invalid: [
        {
          title: "The search tool too",
          request: { tools: [defer(toolSearch), defer(weather)] },
          mended: { tools: [toolSearch, defer(weather)] },
        },
        {
          title: "No search tool",
          request: { tools: [defer(weather), defer(tool("get_time"))] },
          mended: { tools: [weather, tool("get_time")] },
        },
      ],
      valid: [{ title: "A search tool of your own", request: { tools: [tool("find_tools"), defer(weather)] } }],
    };
  },
  *check({ tools }) {
    const deferred = tools.filter((each) => each.deferred);
    const load = ({ path }: IndexedTool): Edit => remove([...path, "defer_loading"]);
    const allDeferred = deferred.length > 0 && deferred.length === tools.length;
    const searchTools = deferred.filter(({ type }) => isSearchTool(type));

    for (const each of searchTools) {
      yield {
        path: [...each.path, "defer_loading"],
        severity: allDeferred ? "error" : "warning",
        errorPhrase: allDeferred ? undefined : null,
        message: `Search ${describeTool(each)} is itself deferred.`,
        fix: safe("load it", load(each)),
      };
    }
    if (allDeferred && searchTools.length === 0) {
      yield {
        path: ["tools"],
        message: "Every tool is deferred, and there is no search tool.",
        fix: safe("load them all", deferred.map(load)),
      };
    }
    if (deferred.length > MAX_DEFERRED_TOOLS) {
      yield {
        path: ["tools"],
        errorPhrase: null,
        message: `${deferred.length} tools are deferred, and the limit is ${MAX_DEFERRED_TOOLS}.`,
        hint: "Offer fewer tools.",
      };
    }
  },
};
