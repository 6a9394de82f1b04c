import { fitsChoice } from "../api/tool-choice.js";
import { asString } from "../json/value.js";
import { listSome, plural } from "../text/words.js";
import { BOUNDS } from "./bounds.js";
import type { Findings, Whereabouts } from "./findings.js";
import { blocksOf } from "./message-parts.js";
import type { ToolUse } from "./report.js";
import { KINDS } from "./symptoms/kinds.js";
import type { Visit } from "./visit.js";

/** In fewer requests, a tool may simply not have been needed yet. */
const ENOUGH_CHANCES = 10;
const LONGEST_NAME = 128;
const MOST_IN_TITLE = 3;

interface Row {
  use: ToolUse;
  firstSeen: Whereabouts;
  /** It is one of the application's own, and no history shows a call from before the log began. */
  looksUnused: boolean;
}

/** How often each tool was offered and called, by name. */
export class ToolTally {
  overflowed = false;
  readonly #rows = new Map<string, Row>();

  get uses(): ToolUse[] {
    return [...this.#rows.values()].map(({ use }) => use).sort((first, second) => second.calls - first.calls);
  }

  count({ news, entry }: Visit, where: Whereabouts): void {
    for (const { name, type, deferred } of news.allTools) {
      if (name === undefined || deferred || !fitsChoice(news.toolChoice, { type: "tool_use", name })) continue;
      const row = this.#row(name, where);
      if (!row) continue;
      row.use.offered++;
      row.looksUnused &&= type === "custom";
    }
    for (const { name } of news.calls) {
      const row = this.#rows.get(name);
      if (row) row.looksUnused = false;
    }
    for (const block of blocksOf(entry.response)) {
      const name = asString(block.toolset_name) ?? asString(block.name);
      const row = name && this.#row(name, where);
      if (row) row.use.calls++;
    }
  }

  countOffSchema(name: string): void {
    const row = this.#rows.get(name);
    if (row) row.use.offSchema++;
  }

  /** One finding for all of them, since an agent with many tools leaves most of them unused. */
  reportUnused(findings: Findings): void {
    const unused = [...this.#rows.values()]
      .filter(({ use, looksUnused }) => looksUnused && use.calls === 0 && use.offered >= ENOUGH_CHANCES)
      .sort((first, second) => second.use.offered - first.use.offered);
    const [first] = unused;
    if (!first) return;
    const subject = listSome(unused, MOST_IN_TITLE, ({ use }) => use.name);
    const message = `The model passed over ${unused.map(({ use }) => `${use.name} in ${plural(use.offered, "request")}`).join(", ")}.`;
    findings.add(
      { kind: KINDS.neverCalled, subject, count: first.use.offered, describe: () => ({ message }) },
      first.firstSeen,
    );
  }

  #row(name: string, firstSeen: Whereabouts): Row | undefined {
    if (this.#rows.has(name) || name.length > LONGEST_NAME) return this.#rows.get(name);
    this.overflowed ||= this.#rows.size >= BOUNDS.tools;
    if (this.overflowed) return undefined;
    const row = { use: { name, offered: 0, calls: 0, offSchema: 0 }, firstSeen, looksUnused: true };
    this.#rows.set(name, row);
    return row;
  }
}
