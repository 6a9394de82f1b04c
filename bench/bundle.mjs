import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const TARGET_KB = 115;

export async function run() {
  const { outputFiles } = await build({
    stdin: { contents: 'export { wrapFetch } from "toolmend";', resolveDir: "." },
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
  });
  const size = Math.round(gzipSync(outputFiles[0].contents).length / 1000);
  const name = "wrapFetch bundled, minified and gzipped";
  return [{ name, value: `${size} KB`, target: `at most ${TARGET_KB} KB`, ok: size <= TARGET_KB }];
}
