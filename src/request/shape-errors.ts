import { requestShape } from "../api/request-shape.js";
import { type Mismatch, mismatchesOf } from "../api/shape.js";
import { type Scan, scan } from "../json/scan.js";
import { isObject } from "../json/value.js";

/** What the two walks over a whole request find. They read every value, and so are most of the cost of a check. */
export interface ShapeErrors {
  scan: Scan;
  mismatches: Mismatch[];
}

const soundMessages = new WeakSet<object>();

export const shapeErrorsOf = (request: unknown): ShapeErrors => ({
  scan: scan(request, soundMessages),
  mismatches: mismatchesOf(request, requestShape, soundMessages),
});

/** For a message that will be sent again and is never modified: if it has no flaw, later walks pass over it. */
export function walkOnce(message: unknown): void {
  const { scan: found, mismatches } = shapeErrorsOf({ messages: [message] });
  const isSound = !found.tooDeep && found.brokenStrings.length === 0 && mismatches.every(({ path }) => path.length < 2);
  if (isSound && isObject(message)) soundMessages.add(message);
}
