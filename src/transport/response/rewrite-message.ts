import { addUsage } from "../../api/usage.js";
import type { Undo } from "../../engine/undo-renames.js";
import type { JsonDocument } from "../../json/document.js";
import { type Edit, remove, set } from "../../json/edit.js";
import { asArray, asObject, type JsonObject, type Path, valueAt } from "../../json/value.js";

/** How a response differs from what the application gets. */
export interface Rewrite {
  undos: readonly Undo[];
  /** Asked about each block once, in order. */
  shows?: (block: JsonObject) => boolean;
  /** The usage of the attempts that were discarded. */
  spent?: JsonObject;
}

export function rewriteMessage(message: JsonDocument, { undos, shows, spent }: Rewrite): JsonDocument {
  const restored = withNamesRestored(message, blockPathsIn(message, ["content"]), undos);
  const hidden = asArray(message.value.content).flatMap((block, index) =>
    !shows || shows(asObject(block)) ? [] : remove(["content", index]),
  );
  return restored.edited([...hidden, ...(spent ? [set(["usage"], addUsage(spent, message.value.usage))] : [])]);
}

export const blockPathsIn = ({ value }: JsonDocument, content: Path): Path[] =>
  asArray(valueAt(value, content)).map((_, index) => [...content, index]);

/** Gives the calls among the blocks at `paths` their declared names and keys back. */
export function withNamesRestored<Value extends JsonObject>(
  document: JsonDocument<Value>,
  paths: readonly Path[],
  undos: readonly Undo[],
): JsonDocument<Value> {
  return undos.reduce((current, undo) => {
    const edits = paths.flatMap((path): Edit[] => {
      const block = asObject(valueAt(current.value, path));
      return block.type === "tool_use"
        ? undo.edits(block).map((edit) => ({ ...edit, path: [...path, ...edit.path] }))
        : [];
    });
    return current.edited(edits);
  }, document);
}
