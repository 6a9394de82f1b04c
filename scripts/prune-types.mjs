// The compiler declares every source file. Only the declarations that an entry point leads to are shipped.
import { readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";

const FOLDER = "dist/cjs/types";
const entries = Object.values(JSON.parse(readFileSync("package.json", "utf8")).exports).filter((each) => each.require);

const reached = new Set(entries.map((entry) => join(entry.require.types)));
for (const file of reached) {
  for (const [, target] of readFileSync(file, "utf8").matchAll(/"(\.{1,2}\/[^"]+)\.js"/g)) {
    reached.add(join(dirname(file), `${target}.d.ts`));
  }
}

// In reverse order, a folder comes after its files.
for (const name of readdirSync(FOLDER, { recursive: true }).sort().reverse()) {
  const path = join(FOLDER, name);
  if (path.endsWith(".d.ts")) {
    if (!reached.has(path)) rmSync(path);
  } else if (readdirSync(path).length === 0) rmdirSync(path);
}

// An ES module can import the declarations of CommonJS, so one copy serves both formats.
for (const entry of entries) {
  const target = posix.relative("dist", entry.require.types).replace(/\.d\.ts$/, ".js");
  writeFileSync(entry.import.types, `export * from "./${target}";\n`);
}
