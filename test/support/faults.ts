import { onTestFinished } from "vitest";

const replaced = new Map<PropertyKey, unknown>();

/**
 * Until the end of the current test, every Durable Object sees these bindings or settings in place of the real ones,
 * objects that are already running too. Returns a function that ends it sooner. Settings are parsed once per object.
 */
export function replaceBindings(bindings: Record<string, unknown>) {
  for (const [name, value] of Object.entries(bindings)) replaced.set(name, value);
  const restore = () => {
    for (const name of Object.keys(bindings)) replaced.delete(name);
  };
  onTestFinished(restore);
  return restore;
}

/** Wraps `env` so that it obeys `replaceBindings`, as the objects' does. Pass it to code that a test calls directly. */
export function faultyEnv(env: Env): Env {
  return new Proxy(
    { ...env },
    {
      get: (real, name) => (replaced.has(name) ? replaced.get(name) : Reflect.get(real, name)),
      ownKeys: (real) => [...new Set([...Reflect.ownKeys(real), ...replaced.keys()])],
      getOwnPropertyDescriptor: () => ({ enumerable: true, configurable: true, writable: true }),
    },
  );
}
