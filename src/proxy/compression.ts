import { pipeline, Readable, type Transform } from "node:stream";
import { createBrotliDecompress, createInflateRaw, createUnzip } from "node:zlib";

type Chunks = AsyncIterable<Buffer>;
type CreateDecompressor = (firstByte: number) => Transform;

/** `deflate` should have a zlib header, but some servers send raw data. No raw data starts like zlib or gzip. */
const createInflate: CreateDecompressor = (firstByte) =>
  (firstByte & 0x0f) === 0x08 || firstByte === 0x1f ? createUnzip() : createInflateRaw();

const DECOMPRESSORS = new Map<string, CreateDecompressor>([
  ["gzip", () => createUnzip()],
  ["x-gzip", () => createUnzip()],
  ["deflate", createInflate],
  ["br", () => createBrotliDecompress()],
]);

/** As in `fetch`. Each encoding costs a decompressor. */
const MAX_ENCODINGS = 5;

const encodingsIn = (header = ""): string[] =>
  (header.toLowerCase().match(/[^\s,]+/g) ?? []).filter((encoding) => encoding !== "identity");

/** `undefined` if the body is not compressed, or has an encoding that the proxy cannot read. */
export function decompressorFor(contentEncoding: string | undefined): ((chunks: Chunks) => Chunks) | undefined {
  const steps = encodingsIn(contentEncoding).map((encoding) => DECOMPRESSORS.get(encoding));
  if (steps.length === 0 || steps.length > MAX_ENCODINGS || !steps.every((step) => step !== undefined)) return;
  // The header lists the encodings in the order in which they were applied.
  return (chunks) => steps.reduceRight(decompress, chunks);
}

async function* decompress(chunks: Chunks, create: CreateDecompressor): Chunks {
  const rest = chunks[Symbol.asyncIterator]();
  const first = await rest.next();
  if (first.done) return;
  const decompressor = create(first.value[0] ?? 0);
  decompressor.write(first.value);
  // A failure of the source reaches the reader through the decompressor.
  yield* pipeline(Readable.from({ [Symbol.asyncIterator]: () => rest }), decompressor, () => {});
}

/** An `accept-encoding` header without the encodings that the proxy cannot read. */
export function readableEncodings(acceptEncoding: string): string {
  const offers = acceptEncoding.split(",");
  const readable = offers.filter((offer) => DECOMPRESSORS.has(offer.replace(/;.*/, "").trim().toLowerCase()));
  return readable.join(",") || "identity";
}
