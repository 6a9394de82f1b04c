import type { Wording } from "../api/rejection.js";
import type { Topic } from "./explanation.js";

export interface ApiError extends Topic {
  wording: readonly Wording[];
}

/** Errors that no rule can foresee, since the request alone does not show them. */
export const API_ERRORS: readonly ApiError[] = [
  {
    id: "api/prompt-too-long",
    summary: "The prompt does not fit the context window",
    why: "Tools, system prompt and messages count together, cached or not. Large tool results are the usual cause.",
    hint: "Shorten old results or compact the history. Cut only between turns, never between a call and its result.",
    wording: [
      "«prompt is too long»: {n} tokens > {max} maximum",
      "«Input is too long» for requested model",
      "input length and `max_tokens` «exceed context limit»: {n}",
    ],
  },
  {
    id: "api/request-too-large",
    summary: "The request body is too large",
    why: "The limit is on bytes and on the number of JSON values, not on tokens. Inline images and PDFs reach it first, and sooner on Bedrock and Vertex.",
    hint: "Send files by id or URL, or leave old ones out of the history.",
    wording: [
      "413 «request_too_large»",
      "«Request exceeds the maximum» {size}",
      "«request_json_values_limit_exceeded»",
    ],
  },
  {
    id: "api/overloaded",
    summary: "The API is overloaded",
    why: "Nothing is wrong with the request. In a stream this can arrive as an `error` event after a 200, which the SDK does not retry.",
    hint: "Retry with a growing delay, or fall back to another model.",
    wording: [
      "529 «overloaded_error»",
      "«529 Overloaded»",
      '«"message": "Overloaded"»',
      "529 «compaction_unavailable»",
    ],
  },
  {
    id: "api/rate-limit",
    summary: "A rate limit or a spending cap was reached",
    why: "A rate limit comes with a `retry-after` header. A 429 without one is a spending cap, which waiting does not lift. New strict schemas have a limit of their own.",
    hint: "Wait as long as `retry-after` says. Without it, look at the account's limits.",
    wording: [
      "429 «rate_limit_error»",
      "This request «would exceed» {whose} «rate limit»",
      "«schema_compilation_rate_limit_exceeded»",
      "«ThrottlingException»: «Too many» {what}",
    ],
  },
  {
    id: "api/server-error",
    summary: "The API failed or timed out",
    why: "The fault is on the API's side. Long answers that are not streamed are the likeliest to time out.",
    hint: "Retry, and stream long answers. If it persists, report the `request_id`.",
    wording: ['500 «"type": "api_error"»', '504 «"type": "timeout_error"»'],
  },
  {
    id: "api/authentication",
    summary: "The key is missing or was not accepted",
    why: "It is wrong, revoked or meant for another platform. Where both `x-api-key` and `Authorization` are sent, the first one counts.",
    hint: "Check which key the process really has. If you pasted a key anywhere with this error, replace it.",
    wording: [
      '401 «"type": "authentication_error"»',
      "«401 authentication_error»",
      "«invalid x-api-key»",
      "«x-api-key header is required»",
      "«Could not resolve authentication method»",
    ],
  },
  {
    id: "api/account",
    summary: "The account may not make this request",
    why: "Its credit or a spending limit is used up, or the key has no access to this model or feature.",
    hint: "Look at the account's billing, limits and permissions. Retrying does not help.",
    wording: [
      "Your «credit balance is too low»",
      "You have «reached your specified» {which} «usage limits»",
      '402 «"type": "billing_error"»',
      '403 «"type": "permission_error"»',
    ],
  },
  {
    id: "api/unknown-model",
    summary: "The model is unknown or retired",
    why: "Both give the same 404. Ids are case-sensitive, and Bedrock and Vertex spell them in their own ways.",
    hint: "Take the id from `GET /v1/models`, or from your platform's list.",
    wording: [
      "404 «not_found_error» … «model:» {id}",
      "«404 model: claude»-{id}",
      "The «provided model identifier is invalid»",
    ],
  },
  {
    id: "api/unknown-beta",
    summary: "A value in `anthropic-beta` is unknown",
    why: "One unknown value fails the whole request. It may be misspelled, withdrawn, or not offered on this platform.",
    hint: "Remove the value that the error names. Behind a gateway, look at what that adds.",
    wording: ["«Unexpected value(s)» `{beta}` «for the `anthropic-beta` header»", "«invalid beta flag»"],
  },
  {
    id: "api/invalid-json",
    summary: "The body is not valid JSON",
    why: "It was cut off, built by joining strings, or holds `NaN` or a raw control character.",
    hint: "Serialise the body with a JSON library. `toolmend check` on the saved body gives the line and the column.",
    wording: ["The «request body is not valid JSON»: {detail}"],
  },
  {
    id: "api/refused-server-block",
    summary: "A server tool's block in the history is refused",
    why: "Another service wrote it, or it was altered in storage. Every later request of the conversation fails too.",
    hint: "Store server blocks exactly as they came. Take the refused call out of the history, together with its result.",
    wording: [
      "{path}.«server_tool_use.name: Input should be» {names}",
      "«Advisor tool result content could not be processed».",
      "«Invalid `encrypted_stdout`» in `encrypted_code_execution_result` block",
    ],
  },
  {
    id: "api/unsupported-feature",
    summary: "The model or the endpoint lacks a feature",
    why: "The error names a feature that this model, or token counting, does not have.",
    hint: "Leave that feature out, or choose a newer model. `GET /v1/models/{id}` lists most capabilities.",
    wording: [
      "«'claude-»{model}' «does not support citations»",
      "'{model}' «does not support inference_geo»",
      "tools.{i}.{type}: «Country code» {code} «is not supported».",
      "{what} «not supported in the token counting endpoint»",
    ],
  },
  {
    id: "api/history-without-tools",
    summary: "The history has calls, and the request no tools",
    why: "Bedrock's Converse API and LiteLLM refuse that. The Claude API once did, and no longer does.",
    hint: "Keep sending `tools`. To get text only, set `tool_choice` to `none`.",
    wording: [
      "The «toolConfig field must be defined» when using toolUse and toolResult content blocks",
      "Requests which include `tool_use` or `tool_result` «blocks must define» `tools`",
      "{provider} «doesn't support tool calling without `tools=`» param specified",
    ],
  },
  {
    id: "api/role-order",
    summary: "User and assistant do not take turns",
    why: "The Claude API refused this until 2024, and now merges neighbouring messages of one role. Some gateways and Bedrock's Converse API still refuse it.",
    hint: "Start with a user message, and merge neighbours of one role with the results first.",
    wording: [
      '«roles must alternate» between "user" and "assistant"',
      '«first message must use the "user" role»',
      "A «conversation must alternate between» user and assistant roles",
      "A «conversation must start with a user message»",
      "«Message ordering conflict»",
    ],
  },
  {
    id: "api/thread",
    summary: "A thread cannot be continued",
    why: "The server no longer has it, another request has continued it already, or this request differs from what the thread holds.",
    hint: "Send one request at a time for a thread. To recover, start a new one from your own copy of the history.",
    wording: [
      "not_found",
      "already_continued",
      "continue_in_flight",
      "fingerprint_mismatch",
      "unsupported_request",
    ].map((code) => `«error_code: thread_${code}»`),
  },
  {
    id: "api/resumption",
    summary: "A response cannot be resumed",
    why: "The token is missing or no longer usable, or the request differs from the one that was cut short.",
    hint: "Resend the earlier request unchanged, with the partial response and its token. Failing that, start the turn again.",
    wording: ["request_changed", "token_invalid", "token_required", "token_unusable"].map(
      (code) => `«resumption_${code}»`,
    ),
  },
  {
    id: "api/compaction",
    summary: "A compaction was refused",
    why: "A compaction block is not as the API wrote it, or the history cannot be summarised as it stands. The `error_code` says which.",
    hint: "Send compaction blocks back unchanged, and compact only after a finished turn.",
    wording: [
      "content_mismatch",
      "incomplete_turn",
      "nothing_to_summarize",
      "signature_invalid",
      "too_many_tool_references",
      "tool_changes_mismatch",
    ].map((code) => `«compaction_${code}»`),
  },
  {
    id: "api/tool-limit",
    summary: "Too many tools are available, or an MCP server's name is refused",
    why: "The API gives these as an `error_code`, and its message has the limit or the name.",
    hint: "Offer fewer tools, or rename the server, as the message says.",
    wording: ["«available_tools_limit_exceeded»", "«mcp_server_name_invalid»"],
  },
];
