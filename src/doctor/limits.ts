/** All that is kept while a log is read has a bound here, so that memory does not grow with the log. */
export const LOG_LIMITS = {
  /** Bytes of the latest requests, kept to show what a later one changed. */
  recalledBytes: 64 * 2 ** 20,
  /** A request finds the one before it among at least this many of the latest. */
  linkedRequests: 10_000,
  /** FindingList with a subject of their own. Further ones are grouped by rule alone. */
  findings: 300,
  tools: 2_000,
  skipped: 20,
  /** Conversations that are listed for coming first. */
  firstConversations: 50,
  /** Those, and later ones that are long or hold the example of a finding. */
  conversations: 200,
  /** The latest turns that are kept of a listed conversation, and of one that may yet be listed. */
  turns: 200,
  unlistedTurns: 6,
} as const;
