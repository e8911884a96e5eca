import { LogIn } from "lucide-react";
import type { ReactNode } from "react";
import { useSearch } from "wouter/use-browser-location";
import type { Credentials } from "../../workers/contract/credentials/auth.ts";
import { apiUrl, withQuery } from "../../workers/contract/routes/calls.ts";
import type { Binding } from "../../workers/contract/toolboxes/toolbox.ts";
import { changeToolboxItem, useBinding } from "../api/bindings.ts";
import { invalidate } from "../api/cache.ts";
import { useMayChangeToolbox, useToolboxId } from "../api/toolboxes.ts";
import { NO_SIGN_IN_ERROR } from "../app/paths.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { Field, Form, Input } from "../ui/forms/field.tsx";
import { useSubmit } from "../ui/forms/submit.ts";
import { Dialog } from "../ui/overlays/dialog.tsx";
import { ErrorNotice, Notice } from "../ui/status/notice.tsx";
import { localizeKeyDescription } from "./built-in-text.ts";
import { connectionStateOf, needsConnecting } from "./connection-state.tsx";
import { ClientFields, readClient } from "./fields/client.tsx";
import { t } from "./messages.ts";

export type ConnectTarget = Pick<
  Binding,
  "server" | "name" | "authType" | "takesClient" | "headers" | "parameters" | "verdict"
>;

interface ConnectFormProps {
  to: ConnectTarget;
  /**
   * Called once a key is stored and not refused. An OAuth sign-in leaves the page instead, and returns with `returnWith` in the URL.
   */
  onConnected: () => void;
  returnWith?: Record<string, string>;
  /** Extra buttons, shown beside the form's own. */
  children?: ReactNode;
}

/** Asks for the credential that the toolbox in view uses for a server, and adds the server to that toolbox. */
export function ConnectForm(props: ConnectFormProps): ReactNode {
  const isShared = useBinding(props.to.server)?.credential === "shared";
  const mayChange = useMayChangeToolbox();
  return (
    <>
      {isShared && <Notice>{mayChange ? t.connectsForTeam : t.ownerConnects}</Notice>}
      {isShared && !mayChange ? props.children : <CredentialForms {...props} />}
    </>
  );
}

function CredentialForms(props: ConnectFormProps): ReactNode {
  const { authType, takesClient, parameters } = props.to;
  if (authType !== "oauth" || takesClient) return <KeyForm {...props} />;
  return (
    <>
      {parameters.length > 0 && <KeyForm to={props.to} onConnected={props.onConnected} />}
      <SignInLink {...props} />
    </>
  );
}

/** The form stays, with what was typed, when the server refuses the key or cannot be reached. */
function KeyForm({ to, onConnected, children }: ConnectFormProps): ReactNode {
  const toolbox = useToolboxId();
  const save = useSubmit({
    mutationFn: (credentials: Credentials) => changeToolboxItem(toolbox, to.server, { credentials }),
    onSuccess: (item) => {
      void invalidate("/servers");
      if (!needsConnecting(item) && !item.verdict?.problem) onConnected();
    },
  });
  const fields = [...new Map([...to.headers, ...to.parameters].map((field) => [field.name, field])).values()];
  const saved = save.data && connectionStateOf(save.data);
  const { verdict } = save.isIdle ? to : (save.data ?? {});

  function submit(field: (name: string) => string): void {
    const values = fields.map(({ name }) => [name, field(`credentials.${name}`)]);
    save.mutate({
      ...(to.takesClient && readClient(field)),
      ...Object.fromEntries(values.filter(([, value]) => value)),
    });
  }

  return (
    <Form onSubmit={submit}>
      {to.takesClient && <ClientFields required />}
      {fields.map(({ name, description, optional }) => (
        <Field
          key={name}
          label={
            <>
              <code>{name}</code> {optional && <span className="font-normal text-muted">{t.optional}</span>}
            </>
          }
          hint={localizeKeyDescription(description)}
        >
          <Input
            name={`credentials.${name}`}
            type="password"
            autoComplete="off"
            required={!optional || (fields.length === 1 && !to.takesClient)}
          />
        </Field>
      ))}
      <p className="text-xs text-muted">{to.takesClient ? t.clientHint : t.keyHint}</p>
      {saved === "required" && <Notice>{t.keySavedSignInNext}</Notice>}
      {verdict?.status === "untried" && verdict.problem && <p role="status">{t.keyNotTried}</p>}
      <ErrorNotice error={save.error ?? verdict?.problem} tone={verdict?.status === "untried" ? "warn" : "bad"} />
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
  const params = { toolbox: useToolboxId(), slug: to.server };
  const currentParams = Object.fromEntries(new URLSearchParams(useSearch()));
  const returnTo = withQuery(location.pathname, {
    ...currentParams,
    ...NO_SIGN_IN_ERROR,
    ...returnWith,
  });
  return (
    <div className="grid gap-3">
      <p className="text-muted">{t.signInHint}</p>
      <div className="flex flex-wrap gap-2">
        <a
          href={apiUrl("GET /toolboxes/{toolbox}/servers/{slug}/authorize", { params, query: { returnTo } })}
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
