import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { imageSizeOf, mediaTypeOf } from "../../src/api/images.js";

// Plain images of 301 by 17 pixels, encoded with Pillow.
const FOLDER = new URL("images/", import.meta.url);

describe.each(readdirSync(FOLDER))("%s", (name) => {
  const bytes = readFileSync(new URL(name, FOLDER));

  test("has its media type and size", () => {
    expect(mediaTypeOf(bytes.toString("base64"))).toBe(`image/${name.split(".")[1]}`);
    expect(imageSizeOf(bytes.toString("base64"))).toEqual([301, 17]);
  });

  test("never gets a wrong size when it is cut off", () => {
    for (let length = 0; length < bytes.length; length++) {
      expect([undefined, [301, 17]]).toContainEqual(imageSizeOf(bytes.toString("base64", 0, length)));
    }
  });
});
