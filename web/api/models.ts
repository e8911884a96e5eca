import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { ModelOption } from "../../workers/contract/models.ts";
import { say } from "../i18n/locale.ts";
import { getAll } from "./pages.ts";

export const STAND_IN = "offline";

/** The stand-in must never pass for a model, and the API's label for it is a sentence, in English. */
export function modelLabel(id: string, label = id): string {
  return id === STAND_IN ? say("offline (a stand-in, not a model)", "offline (모델이 아닌 대역)") : label;
}

export function useModels(): UseQueryResult<ModelOption[]> {
  return useQuery({ queryKey: ["/models"], queryFn: () => getAll<ModelOption>("/models") });
}
