import { runRepair } from "../../src/engine/run-repair.js";
import { detectFormat } from "../../src/formats/detect.js";
import { patchText } from "../../src/json/patch-text.js";

/** Repairs JSON text in any format, as `toolmend fix` does. */
export function repairText(text, options = {}) {
  const input = JSON.parse(text);
  const { patches } = runRepair(input, { ...options, ...detectFormat(input, options) });
  return patches.reduce((json, patch) => patchText(json, patch), text);
}
