import { phrasesOf, type Rejection, unmarked, type Wording } from "../api/rejection.js";
import type { Candidate } from "./explanation.js";
import { WORDINGS } from "./wordings.js";

/** In letters. A stretch this long is no coincidence, if it has one of the API's own terms in it. */
const STRETCH = 18;
/** What stretches must add up to, where none of them is from an identifying phrase. */
const ENOUGH = 32;
const TERM = /[a-z]_[a-z]|thinking|schema|strict|prefill|regex|grammar|non-empty|role|tool/i;

/** For an error that was cut off, or reworded in part: the wordings that it has the most of. */
export function byFragment(rejection: Rejection): Candidate[] {
  const scored = WORDINGS.map(({ topic, wording }) => ({ topic, letters: lettersFound(wording, rejection) }));
  const most = Math.max(...scored.map(({ letters }) => letters));
  return scored
    .filter(({ letters }) => letters > 0 && letters === most)
    .map(({ topic }) => ({ topic, match: "fragment" }));
}

function lettersFound(wording: Wording, rejection: Rejection): number {
  const identifying = phrasesOf(wording).join(" ");
  let [letters, identifies, hasTerm] = [0, false, false];
  for (const literal of unmarked(wording).split(/\{[^}]*\}|…/)) {
    const words = literal.match(/[a-z\d][\w-]*/gi) ?? [];
    let counted = 0;
    for (const start of words.keys()) {
      const end = endOfStretch(words, start, rejection);
      const stretch = words.slice(start, end);
      if (end <= counted || lengthOf(stretch) < STRETCH) continue;
      letters += lengthOf(words.slice(Math.max(start, counted), end));
      counted = end;
      hasTerm ||= TERM.test(stretch.join(" "));
      identifies ||=
        stretch.length > 3 && lengthOf(stretch.filter((word) => identifying.includes(word))) >= STRETCH * (2 / 3);
    }
  }
  return hasTerm && (identifies || letters >= ENOUGH) ? letters : 0;
}

/** How far the text follows these words from `start` on. */
function endOfStretch(words: readonly string[], start: number, rejection: Rejection): number {
  let end = start;
  while (end < words.length && rejection.mentions(words.slice(start, end + 1).join(""))) end++;
  return end;
}

const lengthOf = (words: readonly string[]): number => words.join("").replace(/[_-]/g, "").length;
