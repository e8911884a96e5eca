import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { ModelOption } from "../../workers/contract/models.ts";
import { localize } from "../i18n/locale.ts";
import { getAllPages } from "./pagination.ts";

export const OFFLINE_MODEL_ID = "offline";

/**
 * Returns a model's name for display. The offline model gets a translated label, because users must never take it for a
 * real model and the API's label for it is an English sentence.
 */
export function localizeModelLabel(id: string, label = id): string {
  return id === OFFLINE_MODEL_ID ? localize("offline (a stand-in, not a model)", "offline (모델이 아닌 대역)") : label;
}

/** Returns a model's id without its provider. */
export function shortModelName(id: string): string {
  return id.replace(/^[^:]*:/, "");
}

export function useModels(): UseQueryResult<ModelOption[]> {
  return useQuery({ queryKey: ["/models"], queryFn: () => getAllPages("GET /models") });
}
