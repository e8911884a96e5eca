import { useCallback, useMemo, useSyncExternalStore } from "react";

/** Whether the viewport is at least `width` wide, for a panel that is a column when it is and a sheet otherwise. */
export function useWiderThan(width: string): boolean {
  const query = useMemo(() => matchMedia(`(min-width: ${width})`), [width]);
  const subscribe = useCallback(
    (onChange: () => void) => {
      query.addEventListener("change", onChange);
      return () => query.removeEventListener("change", onChange);
    },
    [query],
  );
  return useSyncExternalStore(subscribe, () => query.matches);
}
