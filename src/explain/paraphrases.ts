import type { Wording } from "../api/rejection.js";

const NO_RESULT = ["pairing/missing-result", "pairing/misplaced-result", "pairing/content-after-call"];
const SAME_ID = ["pairing/duplicate-id", "pairing/reused-id"];

/**
 * Errors that mean a rule's fault and are not its `wording`, each with its rules, the likeliest first. They come from
 * clients and other APIs in front of Claude, or from the API's past, so no request is mended in answer to them.
 */
export const PARAPHRASES: readonly [Wording, ...string[]][] = [
  // The id tells which of several causes it is.
  [
    "«ids were found without `tool_result` blocks» immediately «after: srvtoolu_»{id}",
    "server/call-as-client-call",
    "pairing/missing-result",
  ],

  // Claude Code
  [
    "400 due to «tool use concurrency» issues",
    ...NO_RESULT.slice(0, 2),
    "pairing/orphan-result",
    "thinking/edited-block",
  ],
  ["400 «orphaned tool_result» in conversation history", "pairing/orphan-result"],
  ["400 «duplicate tool_use ID» in conversation history", ...SAME_ID],
  ["An image in the conversation «exceeds the dimension limit» for many-image requests", "messages/unreadable-file"],
  ["Effort '{level}' «isn't available with thinking turned off» on this model", "thinking/effort"],

  // The AI SDK, LangChain, LangGraph and OpenClaw
  ["AI_«MissingToolResultsError»", "pairing/missing-result"],
  ["«Tool results are missing for tool calls» {ids}", "pairing/missing-result"],
  ["«Tool result is missing for tool call» {id}", "pairing/missing-result"],
  ["Found AIMessages with «tool_calls that do not have a corresponding ToolMessage»", "pairing/missing-result"],
  ["«System messages are only permitted as the first» passed message", "system/placement", "system/unsupported"],
  ["Session history looks corrupted («tool call input missing»)", "shape/missing-field", "pairing/input-not-object"],

  // Bedrock's Converse API
  [
    "«Expected toolResult blocks at» messages.{i}.content for the following Ids: {ids}",
    ...NO_RESULT,
    "pairing/split-results",
  ],
  [
    "The number of toolResult blocks at messages.{i}.content «exceeds the number of toolUse blocks» of previous turn",
    "pairing/orphan-result",
    "pairing/duplicate-result",
  ],
  ["The «toolUse blocks at» messages.{i}.content «contain duplicate Ids»: {ids}", ...SAME_ID],
  ["The «toolResult blocks at» messages.{i}.content «contain duplicate Ids»: {ids}", "pairing/duplicate-result"],
  ["«Conversation blocks and tool result blocks» cannot be provided in the same turn", "pairing/misplaced-result"],
  ["Value at '{path}.«toolUseId' failed to satisfy constraint»", "pairing/invalid-id"],
  [
    "The format of the value at {path}.«toolUse.input is invalid». Provide a json object for the field",
    "pairing/input-not-object",
  ],
  ["The value at {path}.«toolUse.input is empty»", "pairing/input-not-object"],
  ["The content field at {path}.«toolResult cannot be empty when status» value is error", "results/empty-error"],
  ["The «text field in the ContentBlock object» at {path} is blank", "messages/empty-text"],
  ["The «content field in the Message object» at messages.{i} is empty", "messages/empty-message"],
  ["The value at {path}.«inputSchema.json.type must be one of» the following: object", "schema/root-type"],
  ["The tool {name} «is already defined at toolConfig».tools.{i}", "tools/duplicate-name"],
  ["Value at '{path}.«toolSpec.name' failed to satisfy constraint»", "tools/invalid-name"],
  ["Value at '{path}.«toolUse.name' failed to satisfy constraint»", "tools/invalid-name"],
  ["This model «doesn't support the toolConfig.toolChoice».{type} field", "tool-choice/forced-unsupported"],

  // Earlier wordings of the API itself
  [
    "`tool_result` «block(s) provided when previous message does not contain» any `tool_use` blocks",
    "pairing/orphan-result",
  ],
  ["«unexpected `tool_use_id`(s) found» in `tool_result` blocks: {ids}", "pairing/orphan-result"],
  [
    "…an `assistant` message in the final position, «which would pre-fill» the `assistant` response",
    "messages/prefill",
  ],
  [
    "If an assistant message «contains any thinking blocks, the first block must be» `thinking` or `redacted_thinking`",
    "thinking/missing-block",
    "thinking/edited-block",
  ],
];
