import { isBlank, isThinking, signatureOf } from "../../api/blocks.js";
import { INVALID_SIGNATURE, THINKING_MODIFIED } from "../../api/rejection.js";
import { copyOfBlock } from "../../fixes/content-edits.js";
import { set } from "../../json/edit.js";
import { asObject, isEqual, type JsonObject, valueAt } from "../../json/value.js";
import type { IndexedRequest } from "../../request/indexed-request.js";
import type { Block } from "../../request/messages.js";
import { assistant, baseRequest, call, question, result, text, thinking, user } from "../example-parts.js";
import { type Problem, type Rule, safe } from "../rule.js";
import { type Echo, findEcho, identityOf } from "./echo.js";

export const editedBlock: Rule = {
  id: "thinking/edited-block",
  phase: "pairing",
  severity: "error",
  summary: "The previous response's thinking was changed",
  why: "Thinking must go back as it came: the same text and signature, in the same place among the other blocks. Given `previous`, the edit is named and undone. A changed block is an error, and a changed arrangement a warning.",
  hint: "Append the response's content unchanged. Do not filter, trim or reorder it.",
  wording: [THINKING_MODIFIED, ...INVALID_SIGNATURE],
  examples: () => {
    const content = [thinking("s1"), text("\n\n"), thinking("s2"), call("a")];
    const context = { previous: { request: { ...baseRequest }, response: { content } } };
    const echoing = (...parts: JsonObject[]): JsonObject => ({
      messages: [question, assistant(...parts), user(result("a"))],
    });
    return {
      invalid: [
        {
          title: "Its text was shortened",
          request: echoing(thinking("s1", "A look…"), ...content.slice(1)),
          context,
          mended: echoing(...content),
        },
        {
          title: "The blank text between two blocks was dropped",
          request: echoing(thinking("s1"), thinking("s2"), call("a")),
          context,
          mended: echoing(...content),
        },
      ],
      valid: [
        { title: "Sent back whole", request: echoing(...content), context },
        { title: "All of its thinking was dropped", request: echoing(call("a")), context },
      ],
    };
  },
  *check(request) {
    yield* cutSincePrevious(request);
    const echo = findEcho(request);
    const blocks = echo?.message.blocks.filter(({ type }) => isThinking(type));
    if (!echo || !blocks?.length) return;
    const originals = echo.original.filter(({ type }) => isThinking(type));
    const bySeal = new Map(originals.map((block) => [identityOf(block), block]));
    const lineUp = echo.standsAlone && blocks.length === originals.length;

    let changed = false;
    for (const [index, { value, path }] of blocks.entries()) {
      const original = bySeal.get(identityOf(value)) ?? (lineUp ? originals[index] : undefined);
      const field = original && ["signature", "data", "thinking"].find((key) => value[key] !== original[key]);
      if (!original || !field) continue;
      changed = true;
      const { type, thinking: words, signature, data } = original;
      yield {
        path,
        errorPhrase: field === "thinking" ? undefined : `Invalid \`${field}\``,
        message: `This block's ${field === "thinking" ? "text" : field} is not what the previous response had.`,
        fix: safe("restore it from the previous response", set(path, { type, thinking: words, signature, data })),
      };
    }
    if (!changed && echo.standsAlone) yield* rearranged(echo);
  },
};

/** An older block whose seal the previous request still had whole. */
function* cutSincePrevious({ thinkingBlocks, context: { previous } }: IndexedRequest): Generator<Problem> {
  if (!previous) return;
  for (const { type, value, path } of thinkingBlocks) {
    const earlier = asObject(valueAt(previous.request, path));
    const [seal, whole] = [signatureOf(value), signatureOf(earlier)];
    const isCut = seal !== "" && seal !== whole && whole.startsWith(seal) && whole.isWellFormed();
    if (!isCut || earlier.type !== type || earlier.thinking !== value.thinking) continue;
    const field = type === "thinking" ? "signature" : "data";
    yield {
      path,
      errorPhrase: `Invalid \`${field}\``,
      message: `This block's ${field} is shorter than it was in the previous request.`,
      fix: safe("restore it from the previous request", set([...path, field], whole)),
    };
  }
}

const endOfThinking = (blocks: readonly JsonObject[]): number =>
  blocks.findLastIndex(({ type }) => isThinking(type)) + 1;

function* rearranged({ message, original }: Echo): Generator<Problem> {
  const sent = message.blocks.map(({ value }) => value);
  const head = original.slice(0, endOfThinking(original));
  // Blank text before the first thinking block parts nothing, and an empty one has to go.
  const outline = (blocks: readonly JsonObject[]): string[] =>
    blocks
      .filter(
        (block, index) =>
          !isBlank(block.text) || (isThinking(blocks[index - 1]?.type) && isThinking(blocks[index + 1]?.type)),
      )
      .map(identityOf);
  const cutShort = endOfThinking(sent) === sent.length && head.length < original.length;
  if (isEqual(outline(sent.slice(0, endOfThinking(sent))), outline(head)) && !cutShort) return;

  const byIdentity = new Map(message.blocks.map((block) => [identityOf(block.value), block]));
  const restore = (block: JsonObject): unknown => {
    const kept = isBlank(block.text) ? undefined : byIdentity.get(identityOf(block));
    return kept ? copyOfBlock(kept) : block;
  };
  const inHead = new Set(head.map(identityOf));
  const inOriginal = new Set(original.map(identityOf));
  const isEditedText = ({ type, value, position }: Block): boolean =>
    type === "text" && position < endOfThinking(sent) && !inOriginal.has(identityOf(value));
  const tail = message.blocks.filter(
    (block) => !isThinking(block.type) && !inHead.has(identityOf(block.value)) && !isEditedText(block),
  );
  const content = [...head.map(restore), ...(tail.length > 0 ? tail.map(copyOfBlock) : original.slice(head.length))];
  yield {
    path: message.path,
    severity: cutShort ? "error" : "warning",
    message: `The previous response was [${original.map(({ type }) => type).join(", ")}], and is sent back as [${sent.map(({ type }) => type).join(", ")}].`,
    fix: safe("restore its blocks from the previous response", set([...message.path, "content"], content)),
  };
}
