import { useQuery } from "@tanstack/react-query";
import type { FieldError } from "../../workers/contract/errors.ts";
import { locale } from "./locale.ts";

/** Anything that can be shown as an error: an `Error`, a failed request, a server's problem or a turn's error. */
export interface DisplayableError {
  /** The API's English, or the app's own text in the user's language. If it is empty, the reason gives the text. */
  message: string;
  hint?: string | undefined;
  code?: string | undefined;
  reason?: string | undefined;
  values?: Record<string, unknown> | undefined;
  /** The fields of the request that the API refused. */
  fields?: FieldError[];
}

type ErrorText = Pick<DisplayableError, "message" | "hint">;

/** Returns an error's sentences in the user's language. It is undefined without an error, and while they load. */
export function useErrorText(error: DisplayableError | null | undefined): ErrorText | undefined {
  // The API words its English from the same catalogue, so English seldom needs it.
  const needsCatalogue = Boolean((error?.reason || error?.code) && (locale !== "en" || !error.message));
  const { data: catalogue, isPending } = useQuery({
    queryKey: ["reasons"],
    queryFn: () => import("./reasons.ts"),
    enabled: needsCatalogue,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: Number.POSITIVE_INFINITY,
    retry: false,
  });
  if (!error || !needsCatalogue) return error ?? undefined;
  return isPending ? undefined : (catalogue?.wordError(error) ?? error);
}
