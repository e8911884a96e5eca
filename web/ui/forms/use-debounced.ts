import { useEffect, useState } from "react";

/** Returns `value` once it has stopped changing, for searching while the user types. */
export function useDebounced<Value>(value: Value): Value {
  const [debounced, setDebounced] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setDebounced(value), 150);
    return () => clearTimeout(timer);
  }, [value]);
  return debounced;
}
