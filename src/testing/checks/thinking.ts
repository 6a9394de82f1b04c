import { isThinking, signatureOf } from "../../api/blocks.js";
import { hasBeta } from "../../api/context.js";
import {
  EXTRA_INPUT,
  fillWording,
  INVALID_SIGNATURE,
  THINKING_BOUND,
  THINKING_MODIFIED,
  type Wording,
} from "../../api/rejection.js";
import { valuesAt } from "../../engine/api-error.js";
import { remove } from "../../json/edit.js";
import { edited } from "../../json/patch-value.js";
import { formatPath, isSet, type JsonObject, type Path, valueAt } from "../../json/value.js";
import { BoundPrefix } from "../../prefix/bound-prefix.js";
import { IndexedRequest } from "../../request/indexed-request.js";
import type { Block, Message } from "../../request/messages.js";
import { RequestError } from "../request-error.js";
import { isOwnId } from "../state/ids.js";
import { decodeSignature, digest, encodeSignature, type SignatureData } from "./signature.js";

const BETA = "thinking-binding-controls-2026-08-01";
const SETTING = ["thinking", "block_binding"];
const DIFFERS = {
  system: " The `system` prompt differs from the one this block was created with.",
  tools: " The `tools` list differs from the one this block was created with.",
  history: "",
};

/** Verifies the thinking in a request, and signs that of its reply. It throws `RequestError` for a block that fails. */
export class ThinkingBinding {
  /** The stale blocks that `drop_block` removed. */
  readonly #dropped: Block[] = [];
  readonly #prefix: BoundPrefix;
  /** The last signed of ours in each message. */
  readonly #lastSignatures = new Map<Message, SignatureData>();

  constructor(
    readonly request: IndexedRequest,
    readonly refusesForeign: boolean,
  ) {
    if (isSet(valueAt(request.body, SETTING)) && !hasBeta(request.context, BETA)) {
      throw this.#refusal({ path: SETTING }, EXTRA_INPUT[0], "shape/missing-beta");
    }
    this.#prefix = new BoundPrefix(request, digest);
    const start = request.allBlocks.findLastIndex(({ type, value }) => type === "compaction" && value.content);
    // What a compaction has summed up is not read.
    for (const block of request.allBlocks.slice(Math.max(start, 0))) {
      if (isThinking(block.type)) this.#verify(block);
      else this.#prefix.passBlock(block.message.role, block.value);
    }
  }

  /** The fields that the beta adds to a response. */
  get report(): JsonObject {
    const input_transformations = this.#dropped.map(({ path }) => ({
      type: "thinking_dropped",
      path: formatPath(path),
      reason: "prefix_binding_mismatch",
    }));
    return hasBeta(this.request.context, BETA) ? { input_transformations } : {};
  }

  /** The request as the model reads it. */
  get prompt(): IndexedRequest {
    const { body, options } = this.request;
    if (this.#dropped.length === 0) return this.request;
    const removals = this.#dropped.map(({ path }) => remove(path));
    return new IndexedRequest(edited(body, removals), options);
  }

  sign(content: readonly JsonObject[], response: string): JsonObject[] {
    const last = this.request.turns.at(-1);
    const continued = last?.messages.map((message) => this.#lastSignatures.get(message)).findLast(Boolean);
    const origin = { response, began: continued?.began ?? response, bound: this.#checksPrefix };
    return content.map((block, position) => {
      if (!isThinking(block.type)) {
        this.#prefix.passBlock("assistant", block);
        return block;
      }
      const { system, tools, history, follows } = this.#prefix;
      const text = digest(block.thinking);
      const signature = encodeSignature({ ...origin, position, text, system, tools, history, follows });
      const withSignature = { ...block, [block.type === "thinking" ? "signature" : "data"]: signature };
      this.#prefix.passThinking(withSignature);
      return withSignature;
    });
  }

  /** Where the account decides, the stricter outcome is the one to test against. */
  get #checksPrefix(): boolean {
    return (this.request.model.prefixCheck ?? "never") !== "never";
  }

  #verify(block: Block): void {
    const signed = decodeSignature(signatureOf(block.value));
    if (signed === "damaged" || (signed === "foreign" && (this.refusesForeign || isInOwnReply(block)))) {
      throw this.#refusal(block, INVALID_SIGNATURE[block.type === "thinking" ? 0 : 1], "thinking/invalid-block");
    }
    if (signed !== "foreign") {
      if (signed.text !== digest(block.value.thinking) || this.#isOutOfPlace(block, signed)) {
        throw this.#refusal(block, THINKING_MODIFIED, "thinking/edited-block");
      }
      this.#lastSignatures.set(block.message, signed);
      const changed = signed.bound && this.#checksPrefix ? this.#changeSince(signed) : undefined;
      if (changed) {
        this.#dropOrRefuse(block, changed);
        return;
      }
    }
    this.#prefix.passThinking(block.value);
  }

  /** Repeated, reordered, or joined to a response that it did not continue. */
  #isOutOfPlace({ message }: Block, signed: SignatureData): boolean {
    const last = this.#lastSignatures.get(message);
    if (!last) return false;
    return last.response === signed.response ? signed.position <= last.position : last.began !== signed.began;
  }

  #changeSince(signed: SignatureData): keyof typeof DIFFERS | undefined {
    const prefix = this.#prefix;
    const changed = (["system", "tools", "history"] as const).find((part) => signed[part] !== prefix[part]);
    // The oldest thinking may be left out, but none from the middle.
    return changed ?? (prefix.follows !== null && prefix.follows !== signed.follows ? "history" : undefined);
  }

  #dropOrRefuse(block: Block, changed: keyof typeof DIFFERS): void {
    const { body, context } = this.request;
    if (valueAt(body, [...SETTING, "prefix_mismatch_behavior"]) === "drop_block") {
      this.#dropped.push(block);
      return;
    }
    const needsBeta = ` That setting requires the \`${BETA}\` value in the \`anthropic-beta\` header.`;
    const wording = THINKING_BOUND + (hasBeta(context, BETA) ? "" : needsBeta) + DIFFERS[changed];
    throw this.#refusal(block, wording, "thinking/edited-prefix");
  }

  #refusal({ path }: { path: Path }, wording: Wording, rule: string): RequestError {
    return new RequestError(400, fillWording(wording, valuesAt(this.request, path)) ?? wording, { rule });
  }
}

/** Beside a call that this server made, a signature from elsewhere has taken the place of ours. */
const isInOwnReply = ({ message }: Block): boolean => message.blocks.some(({ value }) => isOwnId(value.id));
