import { type Rule, SEVERITIES, type Severity } from "../rules/rule.js";
import { clip } from "./format.js";
import { LOG_LIMITS } from "./limits.js";
import type { Conversation, LogExample, LogFinding, TimelineTurn } from "./report.js";

const LONGEST_TITLE = 160;
const LONGEST_MESSAGE = 800;

/** What a rule of `check` and a symptom of a log have in common. */
export interface LogRule extends Pick<Rule, "id" | "severity" | "summary" | "hint"> {
  /** Below this many tokens or occurrences in all, it is not worth the reader's time. */
  least?: { tokens?: number; count?: number };
}

/** One occurrence of a fault. Those of one kind and subject are one finding. */
export interface Occurrence {
  kind: LogRule;
  /** Such as a tool and a parameter. */
  subject?: string;
  count?: number;
  tokens?: number;
  cost?: number;
  /** Called only for an occurrence that becomes the example. */
  describe(): Omit<LogExample, "place" | "conversation" | "turn">;
}

export interface TurnRef {
  conversation: Conversation;
  turn: TimelineTurn;
}

interface Group {
  /** What turns refer to it by, until the findings are ranked. */
  id: number;
  finding: LogFinding;
  conversation: Conversation;
  exampleTokens: number;
  least: LogRule["least"];
}

export class FindingList {
  /** Whether some lost their subject for want of room. */
  overflowed = false;
  readonly #groups = new Map<string, Group>();

  add(occurrence: Occurrence, where: TurnRef): void {
    const { kind, count = 1, tokens = 0, cost } = occurrence;
    const group = this.#groupOf(occurrence, where);
    const { finding } = group;
    finding.count += count;
    if (tokens > 0) finding.tokens = (finding.tokens ?? 0) + tokens;
    if (cost) finding.cost = (finding.cost ?? 0) + cost;
    if (rank(kind.severity) < rank(finding.severity)) finding.severity = kind.severity;
    if (tokens > group.exampleTokens) {
      Object.assign(group, { exampleTokens: tokens, conversation: where.conversation });
      finding.example = exampleOf(occurrence, where);
    }
    if (!where.turn.findings.includes(group.id)) where.turn.findings.push(group.id);
  }

  /** What costs most comes first. A refusal has no price, but it stops the work. */
  ranked(): Pick<Group, "id" | "finding" | "conversation">[] {
    const weights = ({ severity, cost = 0, tokens = 0, count }: LogFinding): number[] => [
      Number(severity === "error"),
      cost,
      tokens,
      -rank(severity),
      count,
    ];
    return [...this.#groups.values()]
      .filter(
        ({ finding, least }) => (finding.tokens ?? 0) >= (least?.tokens ?? 0) && finding.count >= (least?.count ?? 0),
      )
      .sort((first, second) => {
        const others = weights(first.finding);
        return (
          weights(second.finding)
            .map((weight, index) => weight - (others[index] ?? 0))
            .find(Boolean) ?? 0
        );
      });
  }

  #groupOf(occurrence: Occurrence, where: TurnRef): Group {
    const { kind, subject, tokens = 0 } = occurrence;
    const { id: rule, severity, summary, hint, least } = kind;
    const specific = subject ? `${summary}: ${subject.slice(0, LONGEST_TITLE)}` : summary;
    const hasRoom = this.#groups.size < LOG_LIMITS.findings || this.#groups.has(`${rule} ${specific}`);
    const title = hasRoom ? specific : summary;
    this.overflowed ||= title !== specific;
    const known = this.#groups.get(`${rule} ${title}`);
    if (known) return known;

    const example = exampleOf(occurrence, where);
    const finding = { rule, severity, title: clip(title, LONGEST_TITLE), hint, count: 0, example };
    const group = { id: this.#groups.size, finding, conversation: where.conversation, exampleTokens: tokens, least };
    this.#groups.set(structuredClone(`${rule} ${title}`), group);
    return group;
  }
}

const rank = (severity: Severity): number => SEVERITIES.indexOf(severity);

function exampleOf(occurrence: Occurrence, { conversation, turn }: TurnRef): LogExample {
  const { message, path, apiError, diff, excerpt } = occurrence.describe();
  return {
    place: turn.place,
    conversation: conversation.id,
    turn: turn.turn,
    message: clip(message, LONGEST_MESSAGE),
    ...(path && { path: clip(path, LONGEST_TITLE) }),
    ...(apiError && { apiError: clip(apiError, LONGEST_MESSAGE) }),
    ...(diff && { diff }),
    ...(excerpt && { excerpt }),
  };
}
