import type { Provider } from "../../contract/settings.ts";

/** A dialect holds one provider's own rules for schemas. Everything else is adapted the same way for all providers. */
export interface Dialect {
  /** Property names that do not match are renamed. */
  propertyName?: RegExp;
  /** The schema is compiled to a grammar, as llama.cpp and Ollama do. */
  grammar?: boolean;
}

export const DIALECTS: Record<Provider, Dialect> = {
  openai: {},
  anthropic: { propertyName: /^[A-Za-z0-9_.-]{1,64}$/ },
  google: { propertyName: /^(?!\$ref$)/ },
  "workers-ai": { grammar: true },
  compatible: { grammar: true },
  offline: {},
};
