import { textBlock } from "../../api/blocks.js";
import type { Rejection } from "../../api/rejection.js";
import { set } from "../../json/edit.js";
import { isSet, type JsonObject } from "../../json/value.js";
import { type AttachedFile, filesOf } from "../../request/files.js";
import type { IndexedRequest } from "../../request/indexed-request.js";
import { answeredBy, image, result, text } from "../example-parts.js";
import { type Rule, unsafe } from "../rule.js";

const noteFor = (type: unknown): string => `[The ${type} here was left out, since it could not be read.]`;

export const unreadableFile: Rule = {
  id: "messages/unreadable-file",
  phase: "shape",
  severity: "warning",
  summary: "The API could not read an image or a document",
  why: "Its bytes are damaged, too large, or of a format that the API does not take. Once it is in the history, every later request fails too. Only the API's answer tells, so this rule is silent without one. The fix puts a note in the place that the refusal names or, where it names none, in the place of every file of that kind.",
  hint: "Convert or scale down the file, and replace the block that is already stored.",
  wording: [
    "«Could not process image»",
    "«Could not process PDF»",
    "«The PDF specified was not valid».",
    "{path}: A maximum of {n} «PDF pages may be provided».",
    "{path}.«base64.data: The file format is invalid» or unsupported",
    "{path}.«base64.media_type: Input should be» {types}",
    "{path}: «image exceeds» {n} «MB maximum»",
    "{path}: At least one of the «image dimensions exceed max allowed size»…",
    "{path}: «image cannot be empty»",
    "«document content cannot be empty»",
  ],
  examples: () => {
    const showing = (...parts: JsonObject[]): JsonObject => answeredBy(result("a", parts));
    const note = text(noteFor("image"));
    const request = showing(image, image);
    return {
      invalid: [
        {
          title: "The refusal names one",
          request,
          context: { refusal: "messages.2.content.0.tool_result.content.1.image.source.base64: image cannot be empty" },
          repaired: showing(image, note),
        },
        {
          title: "It names none",
          request,
          context: { refusal: "Could not process image" },
          repaired: showing(note, note),
        },
      ],
      valid: [
        { title: "No refusal", request },
        { title: "A refusal of another kind of file", request, context: { refusal: "Could not process PDF" } },
      ],
    };
  },
  *check(request, rejection) {
    // A label that was wrong has been corrected by now, and that refusal lists the four right ones.
    const isRelabelled = ({ source }: AttachedFile): boolean =>
      rejection?.mentions("media_type: Input should be") === true && rejection.text.includes(`'${source.media_type}'`);
    for (const file of rejection ? suspects(request, rejection) : []) {
      if (isRelabelled(file)) continue;
      const { type, cache_control } = file.value;
      const note = { ...textBlock(noteFor(type)), ...(isSet(cache_control) && { cache_control }) };
      yield {
        path: file.path,
        message: `This ${type} may be the one that the API could not read.`,
        fix: unsafe("put a note in its place", set(file.path, note)),
      };
    }
  },
};

function suspects(request: IndexedRequest, rejection: Rejection): AttachedFile[] {
  const kind = rejection.mentions("PDF") || rejection.mentions("document") ? "document" : "image";
  const files = filesOf(request).filter(
    ({ value, source }) => value.type === kind && source.type !== "text" && source.type !== "content",
  );
  const [index, position, part] = rejection.place.filter((key) => /^\d+$/.test(key)).map(Number);
  if (rejection.messageIndex === undefined || index === undefined || position === undefined) return files;
  const named = [request.messages[index]?.blocks[position], request.turns[index]?.blocks[position]];
  return files.filter(({ block, path }) => named.includes(block) && (part === undefined || path.at(-1) === part));
}
