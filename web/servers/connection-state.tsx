import { CircleAlert, KeyRound, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Binding, Verdict } from "../../workers/contract/toolboxes/toolbox.ts";
import { Badge, type Tone } from "../ui/status/notice.tsx";
import { t } from "./messages.ts";

/** `open` means that the user has no credential and needs none, and `required` that they lack one. */
type ConnectionState = "open" | "required" | Verdict["status"];

/** Gives the state of a user's connection to a server. Every screen shows this, and only `accepted` is "Connected". */
export function connectionStateOf({ auth, verdict }: Pick<Binding, "auth" | "verdict">): ConnectionState {
  return auth === "required" ? "required" : (verdict?.status ?? "open");
}

/** Whether calls will fail until the user enters a key or signs in. */
export function needsConnecting(binding: Pick<Binding, "auth" | "verdict">): boolean {
  const state = connectionStateOf(binding);
  return state === "required" || state === "refused";
}

const LOOKS: Record<Exclude<ConnectionState, "open">, { tone: Tone; icon?: LucideIcon }> = {
  required: { tone: "warn" },
  accepted: { tone: "good", icon: KeyRound },
  refused: { tone: "bad", icon: CircleAlert },
  unconfirmed: { tone: "neutral", icon: KeyRound },
  untried: { tone: "warn", icon: KeyRound },
};

export function ConnectionBadge({ binding }: { binding: Binding }): ReactNode {
  const state = connectionStateOf(binding);
  if (state === "open") return null;
  const isSignInAlone = binding.authType === "oauth" && !binding.takesClient && binding.parameters.length === 0;
  const label = state === "refused" && isSignInAlone ? t.signInRefused : t.connection[state];
  return <Badge {...LOOKS[state]}>{label}</Badge>;
}
