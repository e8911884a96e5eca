import { defineConfig } from "vite";

// Wrangler would make one file, all of which is parsed at start-up. Here what is imported lazily is a module of its
// own, which workerd does not read until it is asked for.
export default defineConfig({
  root: import.meta.dirname,
  ssr: {
    target: "webworker",
    noExternal: true,
    resolve: { conditions: ["workerd", "worker", "module", "browser"] },
  },
  build: {
    ssr: "index.ts",
    outDir: "../dist/worker",
    emptyOutDir: false,
    target: "esnext",
    minify: true,
    sourcemap: true,
    rolldownOptions: {
      external: /^(cloudflare|node):/,
      // workerd takes each export of the main module for a handler or a class.
      preserveEntrySignatures: "strict",
      output: {
        codeSplitting: { groups: [{ name: "start-up", tags: ["$initial"] }] },
        chunkFileNames: "modules/[name].js",
        sourcemapExcludeSources: true,
      },
    },
  },
});
