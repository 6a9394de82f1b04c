import type { EngineOptions } from "../../engine/options.js";
import { type RepairResult, runRepair } from "../../engine/run-repair.js";
import { rename } from "../../json/edit.js";
import { type Patch, patchOf } from "../../json/patch.js";
import { patchText } from "../../json/patch-text.js";
import { endOf, type Replacement, replaceIn } from "../../json/source.js";
import { asArray, asObject } from "../../json/value.js";
import { type Input, type InputDocument, optionsFor } from "../input/inputs.js";
import type { Subject } from "../input/subjects.js";

export interface MendedSubject extends RepairResult {
  document: InputDocument;
  subject: Subject;
}

export interface MendedInput {
  input: Input;
  subjects: MendedSubject[];
  /** The new text of each document. */
  texts: string[];
}

export function mendInput(input: Input, options: EngineOptions): MendedInput {
  const byDocument = input.documents.map((document) => {
    const subjects = document.subjects.map((subject) => ({
      ...runRepair(subject.request, optionsFor(subject, options)),
      document,
      subject,
    }));
    const changed = subjects.filter(({ patches }) => patches.length > 0);
    return { subjects, text: replaceIn(document.json.text, changed.map(replacementFor)) };
  });
  return { input, subjects: byDocument.flatMap(({ subjects }) => subjects), texts: byDocument.map(({ text }) => text) };
}

function replacementFor({ document: { source }, subject, patches, request }: MendedSubject): Replacement {
  const node = source.nearest(subject.at);
  const margin = source.marginOf(node);
  const steps = subject.isMcp
    ? [
        respell(subject.request, "inputSchema", "input_schema"),
        ...patches,
        respell(request, "input_schema", "inputSchema"),
      ]
    : patches;
  const root = subject.isBare && subject.part ? [subject.part] : [];
  const text = steps.reduce((json, patch) => patchText(json, patch, root), margin + source.slice(node));
  return { start: node.offset, end: endOf(node), text: text.slice(margin.length) };
}

/** Fixes name the API's key, while the file keeps its own. */
function respell(request: unknown, from: string, to: string): Patch {
  return patchOf(asArray(asObject(request).tools).map((_, index) => rename(["tools", index, from], to)));
}

/** The file as it is, but for its documents, which `texts` replace. */
export function withDocuments({ file, documents }: Input, texts: readonly string[]): string {
  const replacements = documents.map(({ json: { start, text } }, index) => ({
    start,
    end: start + text.length,
    text: texts[index] ?? text,
  }));
  return replaceIn(file.text, replacements);
}
