import { UNEXPECTED_ROLE } from "../../api/rejection.js";
import { appendBlocks, copyOfBlock } from "../../fixes/content-edits.js";
import { outputFieldsOf } from "../../fixes/tool-output.js";
import { copyOf, remove, set } from "../../json/edit.js";
import { asArray, isObject, isSet, type JsonObject } from "../../json/value.js";
import { type Located, type Message, objectsIn } from "../../request/messages.js";
import { quote } from "../describe.js";
import { answeredBy, assistant, call, question, result, user } from "../example-parts.js";
import { type Fix, type Rule, safe } from "../rule.js";

export const openaiMessage: Rule = {
  id: "openai/message",
  phase: "shape",
  severity: "error",
  summary: "A message is in OpenAI's format",
  why: "The Messages API has no `tool` or `developer` role and no `tool_calls` field. Calls are blocks in the assistant's content, and results are blocks in the user's.",
  hint: "Send calls as tool_use blocks, and results as tool_result blocks in a user message.",
  wording: [UNEXPECTED_ROLE, "messages.{i}.«tool_calls: Extra inputs» are not permitted"],
  examples: () => ({
    invalid: [
      {
        title: "A call and its result",
        request: {
          messages: [
            { role: "developer", content: "Be brief." },
            question,
            {
              role: "assistant",
              content: null,
              tool_calls: [
                { id: "a", type: "function", function: { name: "get_weather", arguments: '{"city":"Oslo"}' } },
              ],
            },
            { role: "tool", tool_call_id: "a", content: "4 C" },
          ],
        },
        mended: { system: "Be brief.", ...answeredBy(result("a")) },
      },
      {
        title: "The older function_call",
        request: {
          messages: [
            question,
            { ...assistant("Looking."), function_call: { name: "get_weather", arguments: '{"city":"Oslo"}' } },
            { role: "function", name: "get_weather", content: "4 C" },
          ],
        },
        mended: { messages: [question, assistant("Looking.", call("call_1")), user(result("call_1"))] },
      },
      {
        title: "An answer with its empty fields",
        request: {
          messages: [
            question,
            { ...assistant("Cold."), tool_calls: null, refusal: null, annotations: [] },
            user("Thanks."),
          ],
        },
        mended: { messages: [question, assistant("Cold."), user("Thanks.")] },
      },
      {
        title: "Only the role",
        request: { messages: [question, assistant(call("a")), { role: "tool", content: [result("a")] }] },
        mended: answeredBy(result("a")),
      },
    ],
    valid: [{ title: "The API's own format", request: answeredBy(result("a")) }],
  }),
  *check({ messages, mismatches }) {
    if (mismatches.length === 0) return;
    for (const message of messages) {
      const { value, path, index } = message;
      if (value.role === "developer") {
        const fix = safe("make it a system message", set([...path, "role"], "system"));
        yield { path, message: 'This message has OpenAI\'s role "developer".', fix };
      } else if (isOutput(message) && !isOutput(messages[index - 1])) {
        let end = index;
        while (isOutput(messages[end])) end++;
        const outputs = messages.slice(index, end);
        const fix = safe(
          "convert to tool_result blocks in one user message",
          set(path, { role: "user", content: outputs.flatMap((output) => toResults(output, index - 1)) }),
          outputs.slice(1).map((output) => remove(output.path)),
        );
        for (const output of outputs) {
          const id = output.value.tool_call_id ?? output.value.name;
          yield {
            path: output.path,
            message: `The result for ${quote(id)} has OpenAI's role ${quote(output.value.role)}.`,
            fix,
          };
        }
      } else if (
        message.role === "assistant" &&
        (value.tool_calls !== undefined || value.function_call !== undefined || value.refusal === null)
      ) {
        const calls = callsOf(message);
        const names = calls.map((each) => quote(each.name)).join(", ");
        yield {
          path,
          errorPhrase: isSet(value.tool_calls) ? "tool_calls" : null,
          message: `This message has ${names ? `its calls to ${names}` : "empty fields"} in OpenAI's format.`,
          fix: convertCalls(message, calls),
        };
      }
    }
  },
};

const isOutput = (message: Message | undefined): boolean =>
  message?.value.role === "tool" || message?.value.role === "function";

/** The older format has no ids, and one call to a message. */
const legacyId = (messageIndex: number): string => `call_${messageIndex}`;

function toResults({ value, path, blocks }: Message, callerIndex: number): unknown[] {
  const holdsResults = blocks.length === asArray(value.content).length && blocks[0]?.type === "tool_result";
  if (holdsResults) return blocks.map(copyOfBlock);
  const borrow = (key: string): unknown => (isSet(value[key]) ? copyOf([...path, key]) : undefined);
  const [content = "content", ...others] =
    isSet(value.content) && value.content !== "" ? ["content", ...outputFieldsOf(value)] : outputFieldsOf(value);
  const result = {
    type: "tool_result",
    tool_use_id: borrow("tool_call_id") ?? borrow("tool_use_id") ?? legacyId(callerIndex),
    content: borrow(content),
    is_error: borrow("is_error"),
    cache_control: borrow("cache_control"),
  };
  // Further output stays as a field, which is reported in its turn.
  return [{ ...result, ...Object.fromEntries(others.map((key) => [key, borrow(key)])) }];
}

function callsOf(message: Message): JsonObject[] {
  const toCall = (id: unknown, { value, path }: Located): JsonObject => {
    // Arguments stay a string here. Reading them is the business of the rule on input that is no object.
    const key = ["arguments", "args", "input"].find((name) => isSet(value[name]));
    return { type: "tool_use", id, name: value.name, input: key ? copyOf([...path, key]) : {} };
  };
  const inner = (owner: Located, key: string): Located | undefined => {
    const value = owner.value[key];
    return isObject(value) ? { value, path: [...owner.path, key] } : undefined;
  };
  const legacy = inner(message, "function_call");
  const calls = objectsIn(message, "tool_calls").map((entry) =>
    toCall(entry.value.id, inner(entry, "function") ?? entry),
  );
  return legacy ? [...calls, toCall(legacyId(message.index), legacy)] : calls;
}

function convertCalls(message: Message, calls: readonly JsonObject[]): Fix | undefined {
  const { value, path, blocks } = message;
  const listed = value.tool_calls ?? [];
  const readable = Array.isArray(listed) && listed.every(isObject) && isObject(value.function_call ?? {});
  if (!readable || !(Array.isArray(value.content) || typeof (value.content ?? "") === "string")) return undefined;
  // Some frameworks keep each call in both formats.
  const present = new Set(blocks.filter(({ type }) => type === "tool_use").map((block) => block.value.id));
  const added = calls.filter(({ id }) => !present.has(id));
  const fields = ["tool_calls", "function_call", ...["refusal", "audio"].filter((key) => !isSet(value[key]))];
  if (asArray(value.annotations).length === 0) fields.push("annotations");
  return safe(
    "convert them to tool_use blocks",
    added.length > 0 ? appendBlocks(message, added) : [],
    fields.filter((key) => key in value).map((key) => remove([...path, key])),
  );
}
