import { useCallback } from "react";
import { navigate, useSearch } from "wouter/use-browser-location";

/** Keeps state in the URL's query string, so that a reload and a shared link keep it. "" means that it is absent. */
export function useSearchParam(name: string): [value: string, set: (value: string) => void] {
  const set = useCallback(
    (value: string) => {
      const url = new URL(location.href);
      if (value) url.searchParams.set(name, value);
      else url.searchParams.delete(name);
      navigate(url, { replace: true });
    },
    [name],
  );
  return [new URLSearchParams(useSearch()).get(name) ?? "", set];
}
