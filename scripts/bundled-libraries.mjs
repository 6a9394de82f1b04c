// esbuild plugins for the libraries that are bundled.
import { isBuiltin } from "node:module";

/** An ES module has no `require`, so a CommonJS library gets Node's built-in modules through `import`. */
export const requiredBuiltins = () => ({
  name: "required-builtins",
  setup(bundler) {
    bundler.onResolve({ filter: /^[\w:/]+$/ }, ({ path, kind }) =>
      kind === "require-call" && isBuiltin(path)
        ? { path: path.replace("node:", ""), namespace: "builtin" }
        : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `import builtin from "node:${path}"; module.exports = builtin;`,
    }));
  },
});

/** The validator never shows `format` to TypeBox, so TypeBox's format checks need not be shipped. */
export const withoutFormats = () => ({
  name: "without-formats",
  setup(bundler) {
    bundler.onLoad({ filter: /typebox[\\/]build[\\/]format[\\/]index\.mjs$/ }, () => ({
      contents: "export const Format = { Has: () => false, Test: () => true };",
    }));
  },
});
