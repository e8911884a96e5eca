/** The components that read a store outside React. `subscribe` is for `useSyncExternalStore`. */
export interface Listeners {
  subscribe: (listener: () => void) => () => void;
  notify: () => void;
  count: () => number;
}

export function createListeners(): Listeners {
  const listeners = new Set<() => void>();
  return {
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    notify() {
      for (const listener of listeners) listener();
    },
    count: () => listeners.size,
  };
}
