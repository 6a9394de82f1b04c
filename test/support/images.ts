/** The header of a PNG file of this size, in base64. */
export function png(width, height) {
  const header = Buffer.from("89504e470d0a1a0a0000000d494844520000000000000000080200000000", "hex");
  header.writeUInt32BE(width, 16);
  header.writeUInt32BE(height, 20);
  return header.toString("base64");
}
