import type { ReactNode } from "react";
import type { SignInProvider } from "../../../workers/contract/accounts.ts";
import type { Reason } from "../../../workers/contract/reasons/explain.ts";
import { callSignIn } from "../../api/client.ts";
import { useInstance } from "../../api/session.ts";
import { useSearchParam } from "../../app/use-search-param.ts";
import { Button } from "../../ui/button.tsx";
import { useSubmit } from "../../ui/forms/submit.ts";
import { ErrorNotice } from "../../ui/status/notice.tsx";
import { t } from "./messages.ts";

const ERROR_HINTS = new Map([
  ["access_denied", t.socialDenied],
  ["account_not_linked", t.socialNotLinked],
  ["email_not_found", t.socialNoEmail],
]);

/** The reason of each refusal that a provider's callback returns with. */
const REFUSAL_REASONS = new Map<string, Reason>([
  ["SIGNUP_CLOSED", "sign_up_closed"],
  ["RESTORE_UNFINISHED", "restore_unfinished"],
  ["INVITATION_REQUIRED", "invitation_required"],
  ["INVITATION_INVALID", "invitation_invalid"],
  ["DOMAIN_NOT_ALLOWED", "domain_not_allowed"],
  ["ACCOUNT_DEACTIVATED", "account_deactivated"],
]);

/** A button for each social or OIDC provider that the operator configured. */
export function ProviderButtons({ next, invite }: { next: string; invite?: string }): ReactNode {
  const { providers } = useInstance();
  const [failure] = useSearchParam("error");
  const start = useSubmit({
    mutationFn: (provider: SignInProvider) => {
      const currentUrl = new URL(location.href);
      currentUrl.searchParams.delete("error");
      return callSignIn("POST /sign-in/social", {
        body: { provider, callbackURL: next, errorCallbackURL: currentUrl.href, invite: invite || undefined },
      });
    },
    onSuccess: ({ url }) => location.assign(url),
  });
  if (providers.length === 0) return null;
  const reason = REFUSAL_REASONS.get(failure);
  const callbackError = reason
    ? { reason, message: "" }
    : { message: t.socialFailed, hint: ERROR_HINTS.get(failure) ?? t.socialOther(failure) };
  return (
    <div className="grid gap-2 border-b pb-6">
      <ErrorNotice error={start.error ?? (failure ? callbackError : null)} />
      {providers.map(({ id, name }) => (
        <Button key={id} busy={start.isPending && start.variables === id} onClick={() => start.mutate(id)}>
          {t.continueWith(name)}
        </Button>
      ))}
    </div>
  );
}
