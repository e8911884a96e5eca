import { LogIn } from "lucide-react";
import type { ReactNode } from "react";
import { useSearch } from "wouter/use-browser-location";
import type { Credentials } from "../../workers/contract/auth.ts";
import { apiUrl, withQuery } from "../../workers/contract/routes/calls.ts";
import type { Binding } from "../../workers/contract/toolbox.ts";
import { invalidate } from "../api/cache.ts";
import { changeToolboxItem } from "../api/toolbox.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { Field, Form, Input } from "../ui/forms/field.tsx";
import { useSubmit } from "../ui/forms/submit.ts";
import { Dialog } from "../ui/overlays/dialog.tsx";
import { ErrorNotice } from "../ui/status/notice.tsx";
import { t } from "./messages.ts";

export type ConnectTarget = Pick<Binding, "server" | "name" | "authType" | "headers">;

interface ConnectFormProps {
  to: ConnectTarget;
  /**
   * Called once a key is stored. An OAuth sign-in leaves the page instead, and returns with `returnWith` in the URL.
   */
  onConnected: () => void;
  returnWith?: Record<string, string>;
  /** Extra buttons, shown beside the form's own. */
  children?: ReactNode;
}

/** Asks for the user's own credentials to a server, and adds it to the toolbox. */
export function ConnectForm(props: ConnectFormProps): ReactNode {
  return props.to.authType === "header" ? <KeyForm {...props} /> : <SignInLink {...props} />;
}

function KeyForm({ to, onConnected, children }: ConnectFormProps): ReactNode {
  const save = useSubmit({
    mutationFn: (credentials: Credentials) => changeToolboxItem(to.server, { credentials }),
    onSuccess: () => {
      void invalidate("/servers");
      onConnected();
    },
  });
  return (
    <Form onSubmit={(field) => save.mutate(Object.fromEntries(to.headers.map(({ name }) => [name, field(name)])))}>
      {to.headers.map(({ name, description }) => (
        <Field key={name} label={<code>{name}</code>} hint={description}>
          <Input name={name} type="password" autoComplete="off" required />
        </Field>
      ))}
      <p className="text-xs text-muted">{t.keyHint}</p>
      <ErrorNotice error={save.error} />
      <div className="flex flex-wrap gap-2">
        <Button type="submit" variant="primary" busy={save.isPending}>
          {t.saveKey}
        </Button>
        {children}
      </div>
    </Form>
  );
}

function SignInLink({ to, returnWith, children }: ConnectFormProps): ReactNode {
  const currentParams = Object.fromEntries(new URLSearchParams(useSearch()));
  const returnTo = withQuery(location.pathname, {
    ...currentParams,
    error: null,
    error_description: null,
    ...returnWith,
  });
  return (
    <div className="grid gap-3">
      <p className="text-muted">{t.signInHint}</p>
      <div className="flex flex-wrap gap-2">
        <a
          href={apiUrl("GET /toolbox/{slug}/authorize", { params: { slug: to.server }, query: { returnTo } })}
          className={buttonClass({ variant: "primary" })}
        >
          <LogIn />
          {t.signIn}
        </a>
        {children}
      </div>
    </div>
  );
}

export function ConnectDialog({ to, onClose }: { to: ConnectTarget; onClose: () => void }): ReactNode {
  return (
    <Dialog title={t.connectTo(to.name)} onClose={onClose}>
      <ConnectForm to={to} onConnected={onClose} />
    </Dialog>
  );
}
