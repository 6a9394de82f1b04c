import { asObject, type JsonObject } from "../../json/value.js";
import { type Exchange, RECORDING_VERSION } from "../../recording/exchange.js";
import { type LogEntry, readEntry, UnreadableRecord } from "./entry.js";
import { exchangeOfHar } from "./har-entry.js";
import { HarSplitter } from "./har-splitter.js";
import { LineSplitter, type Piece, type Splitter } from "./splitter.js";

type Part = string | Uint8Array | Exchange;

/** A recording or a HAR file, whole or in chunks of any size, or the exchanges that a recorder was given. */
export type Log = string | Uint8Array | Iterable<Part> | AsyncIterable<Part>;

/** With neither `entry` nor `fault`, it is a sound record of other traffic. */
export interface Reading {
  place: string;
  entry?: LogEntry;
  fault?: string;
}

const HAR_OPENING = /^\s*\{\s*"log"\s*:\s*\{\s*"(version|creator|browser|pages|entries|comment|_\w+)"/;
const OPENING_LENGTH = 256;

/** Every record of a log, one at a time. */
export async function* readLog(log: Log, name?: string): AsyncGenerator<Reading> {
  const chunks = textOf(typeof log === "string" || log instanceof Uint8Array ? [log] : log);
  let splitter: Splitter | undefined;
  for await (const chunk of chunks) {
    splitter ??= HAR_OPENING.test(chunk.slice(0, OPENING_LENGTH)) ? new HarSplitter() : new LineSplitter();
    yield* readPieces(splitter.write(chunk), splitter instanceof HarSplitter, name);
  }
  yield* readPieces(splitter?.end() ?? [], splitter instanceof HarSplitter, name);
}

/** Each chunk but the last is long enough to tell the format by. */
async function* textOf(parts: Iterable<Part> | AsyncIterable<Part>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let text = "";
  for await (const part of parts) {
    if (part instanceof Uint8Array) text += decoder.decode(part, { stream: true });
    else text += typeof part === "string" ? part : `${JSON.stringify(part)}\n`;
    if (text.length < OPENING_LENGTH) continue;
    yield text;
    text = "";
  }
  yield text + decoder.decode();
}

function* readPieces(pieces: Iterable<Piece>, isHar: boolean, name: string | undefined): Generator<Reading> {
  const label = isHar ? `${name ? `${name}, ` : ""}entry ` : name ? `${name}:` : "line ";
  for (const piece of pieces) {
    const place = `${label}${piece.number}`;
    if ("fault" in piece) yield { place, fault: piece.fault };
    // Trimming also drops the byte order mark of a file that was appended to another.
    else if (piece.text.trim()) yield { place, ...readRecord(piece.text.trim(), isHar) };
  }
}

function readRecord(text: string, isHar: boolean): Omit<Reading, "place"> {
  try {
    const record = parse(text);
    const exchange = isHar ? exchangeOfHar(record) : ours(record);
    return { entry: exchange && readEntry(exchange) };
  } catch (error) {
    if (error instanceof UnreadableRecord) return { fault: error.message };
    throw error;
  }
}

/** The parser's own message is left out, since it quotes the text, which may hold a credential. */
function parse(text: string): JsonObject {
  if (/^\[\s*(\{|$)/.test(text))
    throw new UnreadableRecord("a JSON list, where each line should be one exchange (jq -c '.[]' does that)");
  try {
    return asObject(JSON.parse(text));
  } catch {
    if (text.includes("\0")) throw new UnreadableRecord("not UTF-8 text: it may be compressed, or UTF-16");
    if (text.includes("}\r{")) throw new UnreadableRecord("its lines end in CR alone, and should end in LF or CRLF");
    throw new UnreadableRecord(text.startsWith("{") ? "torn or broken JSON" : "not JSON");
  }
}

function ours(record: JsonObject): JsonObject {
  if (record.toolmend === RECORDING_VERSION) return record;
  if (typeof record.toolmend !== "number") throw new UnreadableRecord("not a recorded exchange");
  throw new UnreadableRecord(`version ${record.toolmend} of the recording format, which needs a later toolmend`);
}
