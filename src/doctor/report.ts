import type { Severity } from "../rules/rule.js";

/** What a log shows. It is plain JSON, and `--format json` prints it as it is. */
export interface Report {
  summary: LogSummary;
  /** Refusals first, then by cost, then by severity and count. */
  findings: LogFinding[];
  /** The most called first. */
  tools: ToolStats[];
  /** In a long log, a choice of them. `summary.conversations` counts all. */
  conversations: Conversation[];
  /** The first records that could not be read. `summary.skipped` counts all. */
  skipped: Skipped[];
  /** The bounds that this log ran into, and what the report lacks because of them. */
  notes: string[];
}

export interface LogSummary {
  requests: number;
  /** Requests that got an error, or no answer. */
  failed: number;
  conversations: number;
  /** Records that are torn, too long or foreign. */
  skipped: number;
  /** Sound records of other traffic, such as a page's images or a count of tokens. */
  ignored: number;
  /** When the first and the last request began, in ISO 8601. */
  from?: string;
  to?: string;
  tokens: TokenCounts;
  /** In US dollars at list prices, for the models whose prices are known. */
  cost: number;
  /** The part of `cost` that the findings account for. */
  avoidableCost: number;
}

/** As the responses' `usage` gives them. */
export interface TokenCounts {
  cacheRead: number;
  cacheWrite: number;
  uncached: number;
  output: number;
}

/** Every occurrence of one fault. */
export interface LogFinding {
  /** A rule of `check`, or `log/…` for what only a log can show. */
  rule: string;
  severity: Severity;
  title: string;
  hint: string;
  count: number;
  /** Input tokens that were paid for in full and could have been read from the cache. */
  tokens?: number;
  /** What that cost over reading them, in US dollars. */
  cost?: number;
  /** The costliest occurrence, or else the first. */
  example: LogExample;
}

export interface LogExample {
  /** Such as `run.jsonl:12`. */
  place: string;
  conversation: number;
  turn: number;
  message: string;
  /** In the request or, where it begins with `response`, in the response. */
  path?: string;
  /** The API's own words. */
  apiError?: string;
  /** The lines around a change. */
  diff?: Diff;
  /** The part of the log that the message is about. */
  excerpt?: string;
}

export interface Diff {
  before: string;
  after: string;
}

export interface ToolStats {
  name: string;
  /** Answered requests in which the model could have called it. */
  offered: number;
  calls: number;
  /** Calls whose input does not fit the schema. */
  offSchema: number;
}

export interface Conversation {
  /** From 1, in the order of the log. */
  id: number;
  /** The start of the first thing that the user said. */
  title: string;
  /** That of its first request. */
  model: string;
  requests: number;
  tokens: TokenCounts;
  /** In a long conversation, the latest. */
  turns: TimelineTurn[];
}

export interface TimelineTurn {
  /** From 1, within the conversation. */
  turn: number;
  place: string;
  startedAt?: string;
  /** The turn whose response this one carries on from. */
  follows?: number;
  /** The turn that sent the same messages before. */
  repeats?: number;
  /** The stop reason, or the failure. */
  outcome: string;
  failed: boolean;
  /** The names of the first tools that it called. */
  calls: string[];
  tokens: TokenCounts;
  /** Indices into the report's `findings`. */
  findings: number[];
}

export interface Skipped {
  place: string;
  reason: string;
}
