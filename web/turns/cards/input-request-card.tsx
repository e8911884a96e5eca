import { ExternalLink as ExternalIcon } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import type { InputAnswer } from "../../../workers/contract/chat/dialogues.ts";
import { keyFieldsOf, takesClient } from "../../../workers/contract/credentials/keys.ts";
import type { InputRequest } from "../../../workers/contract/events.ts";
import { useBinding } from "../../api/bindings.ts";
import { invalidate } from "../../api/cache.ts";
import { useServer } from "../../api/servers.ts";
import { useMayChangeToolbox } from "../../api/toolboxes.ts";
import { useSearchParam } from "../../app/use-search-param.ts";
import { ExternalLink, parseSafeUrl } from "../../markdown/links.tsx";
import { ConnectForm, type ConnectTarget } from "../../servers/connect.tsx";
import { ArgumentsForm } from "../../tools/arguments-form.tsx";
import { ContentBlock } from "../../tools/content.tsx";
import { Button, buttonClass } from "../../ui/button.tsx";
import { type Draft, useDraft } from "../../ui/forms/draft.ts";
import { useSubmit } from "../../ui/forms/submit.ts";
import { ErrorNotice } from "../../ui/status/notice.tsx";
import { QueryView } from "../../ui/status/states.tsx";
import { Code } from "../../ui/text/code.tsx";
import { Explained } from "../../ui/text/explained.tsx";
import { Translated } from "../../ui/text/translated.tsx";
import { KOREAN, t } from "../messages.ts";
import type { DisplayCall } from "../turn.ts";
import { getLiveDialogue } from "../use-live-dialogue.ts";
import { CallForm } from "./call-form.tsx";
import { Labelled } from "./result.tsx";

interface RequestFormProps {
  request: InputRequest;
  call: DisplayCall;
  draft: Draft;
  accept: (details?: Pick<InputAnswer, "content" | "arguments" | "always">) => void;
  /** The Decline button. */
  decline: ReactNode;
}

const KINDS = {
  approval: { title: () => t.approvalTitle, Ask: Approval },
  form: { title: t.formTitle, Ask: FormElicitation },
  url: { title: t.urlTitle, Ask: UrlElicitation },
  auth: { title: t.authTitle, Ask: SignIn },
  sampling: { title: t.samplingTitle, Ask: SamplingRequest },
};

interface InputRequestCardProps {
  dialogueId: string;
  request: InputRequest;
  call: DisplayCall;
  /** Set while the turn runs after another request was answered. The card stays mounted, to keep what was typed. */
  disabled: boolean;
}

export function InputRequestCard({ dialogueId, request, call, disabled }: InputRequestCardProps): ReactNode {
  const { title, Ask } = KINDS[request.kind];
  const draft = useDraft(`request.${dialogueId}.${request.id}`);
  const answer = useSubmit({
    draft,
    mutationFn: (fields: Omit<InputAnswer, "requestId">) =>
      getLiveDialogue(dialogueId).answer({ ...fields, requestId: request.id }),
    onSuccess: (_, { always }) => always && invalidate("/toolbox"),
  });
  return (
    <fieldset
      disabled={disabled}
      aria-label={title(request.server)}
      className="grid gap-3 rounded-b-lg border-t bg-canvas p-3"
    >
      <div role="status" className="grid gap-0.5">
        <p className="font-semibold">{title(request.server)}</p>
        <RequestReason {...request} />
      </div>
      <Ask
        request={request}
        call={call}
        draft={draft}
        accept={(details) => answer.mutate({ ...details, action: "accept" })}
        decline={<Button onClick={() => answer.mutate({ action: "decline" })}>{t.decline}</Button>}
      />
      <ErrorNotice error={answer.error} />
    </fieldset>
  );
}

/** Says why the user is asked. An elicitation's message comes from its server, so it is shown untranslated. */
function RequestReason({
  kind,
  message = "",
  reason,
  values,
  url,
  model = "",
  maxTokens = 0,
}: InputRequest): ReactNode {
  if (kind === "approval") return <p>{t.approvalHint}</p>;
  if (kind === "sampling") return <p>{t.samplingHint(model, maxTokens)}</p>;
  if (reason)
    return (
      <p>
        <Explained of={{ reason, values, message }} />
      </p>
    );
  if (kind === "auth") return <Translated korean={url ? KOREAN.needsSignIn : KOREAN.needsKey}>{message}</Translated>;
  return message && <p className="whitespace-pre-wrap">{message}</p>;
}

function Approval({ call, draft, accept, decline }: RequestFormProps): ReactNode {
  const [editing, setEditing] = useState(draft.edits.size > 0);
  const mayChange = useMayChangeToolbox();

  function cancel(): void {
    draft.discard();
    setEditing(false);
  }

  if (editing) {
    return (
      <CallForm call={call} initial={call.arguments} draft={draft} onSubmit={(values) => accept({ arguments: values })}>
        <Button type="submit" variant="primary">
          {t.allowEdited}
        </Button>
        <Button onClick={cancel}>{t.cancel}</Button>
      </CallForm>
    );
  }
  return (
    <div className="flex flex-wrap gap-2">
      <Button variant="primary" onClick={() => accept()}>
        {t.allow}
      </Button>
      {mayChange && <Button onClick={() => accept({ always: true })}>{t.alwaysAllow}</Button>}
      <Button onClick={() => setEditing(true)}>{t.editArguments}</Button>
      {decline}
    </div>
  );
}

function FormElicitation({ request, draft, accept, decline }: RequestFormProps): ReactNode {
  return (
    <ArgumentsForm schema={request.schema} draft={draft} onSubmit={(content) => accept({ content })}>
      <Button type="submit" variant="primary">
        {t.submit}
      </Button>
      {decline}
    </ArgumentsForm>
  );
}

function UrlElicitation({ request, accept, decline }: RequestFormProps): ReactNode {
  const url = parseSafeUrl(request.url);
  return (
    <>
      <code className="rounded-md bg-sunken px-2.5 py-1.5 text-xs break-all">{url?.href ?? request.url}</code>
      {!url && <ErrorNotice error={{ message: t.unsafeUrl }} />}
      <div className="flex flex-wrap gap-2">
        {url && (
          <>
            <ExternalLink href={url.href} className={buttonClass({ variant: "primary" })}>
              <ExternalIcon />
              <span className="truncate">{t.open(url.host)}</span>
            </ExternalLink>
            <Button onClick={() => accept()}>{t.finished}</Button>
          </>
        )}
        {decline}
      </div>
    </>
  );
}

/** Shows all that the model would be sent. */
function SamplingRequest({ request: { systemPrompt, messages = [] }, accept, decline }: RequestFormProps): ReactNode {
  return (
    <>
      {systemPrompt && (
        <Labelled label={t.samplingRoles.system}>
          <Code text={systemPrompt} />
        </Labelled>
      )}
      {messages.map(({ role, content }, index) => (
        <Labelled key={index} label={t.samplingRoles[role]}>
          {[content].flat().map((block, at) => (
            <ContentBlock key={at} block={block} />
          ))}
        </Labelled>
      ))}
      <div className="flex flex-wrap gap-2">
        <Button variant="primary" onClick={() => accept()}>
          {t.askModel}
        </Button>
        {decline}
      </div>
    </>
  );
}

function SignIn({ request, accept, decline }: RequestFormProps): ReactNode {
  const server = useServer(request.server);
  const binding = useBinding(request.server);
  const [resume, setResume] = useSearchParam("resume");
  const [failure] = useSearchParam("error");

  const resumeTurn = useEffectEvent(() => {
    setResume("");
    if (!failure) accept();
  });
  const returned = resume === request.id;
  useEffect(() => {
    if (returned) resumeTurn();
  }, [returned]);

  return (
    <QueryView query={server}>
      {({ slug, name, auth }) => {
        // The request has already said why it is needed, so the form shows no earlier verdict.
        const fields = keyFieldsOf(request.url ? undefined : auth);
        const to: ConnectTarget = {
          server: slug,
          name,
          ...fields,
          authType: request.url ? "oauth" : "header",
          takesClient: takesClient(auth),
          verdict: null,
        };
        return (
          <ConnectForm to={to} onConnected={() => accept()} returnWith={{ resume: request.id }}>
            {binding?.auth === "ready" && <Button onClick={() => accept()}>{t.proceed}</Button>}
            {decline}
          </ConnectForm>
        );
      }}
    </QueryView>
  );
}
