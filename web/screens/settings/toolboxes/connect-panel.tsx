import { KeyRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { NewApiToken } from "../../../../workers/contract/accounts.ts";
import type { Toolbox } from "../../../../workers/contract/toolboxes/toolboxes.ts";
import { invalidateAfter } from "../../../api/cache.ts";
import { callApi } from "../../../api/client.ts";
import { ExpiryField, expiryOf } from "../../../tokens/expiry-field.tsx";
import { tokens } from "../../../tokens/messages.ts";
import { MCP_CLIENTS, type McpClient } from "../../../toolboxes/mcp-clients.ts";
import { Button } from "../../../ui/button.tsx";
import { Form } from "../../../ui/forms/field.tsx";
import { SegmentedControl } from "../../../ui/forms/segmented-control.tsx";
import { useSubmit } from "../../../ui/forms/submit.ts";
import { Section } from "../../../ui/layout/page.tsx";
import { ErrorNotice, Notice } from "../../../ui/status/notice.tsx";
import { Code } from "../../../ui/text/code.tsx";
import { CopyLine } from "../../../ui/text/copy.tsx";
import { buildClientSetup, type ClientSetup } from "./client-setups.ts";
import { connect as t } from "./messages.ts";

const CLIENT_OPTIONS = MCP_CLIENTS.map((value) => ({ value, label: value }));

const WAYS = [
  { value: "oauth", label: "OAuth" },
  { value: "token", label: t.withToken },
] as const;

/** Gives the text that connects an MCP client to a toolbox, and makes the token in it, which opens only that toolbox. */
export function ConnectPanel({ toolbox }: { toolbox: Toolbox }): ReactNode {
  const [client, setClient] = useState<McpClient>("Claude Code");
  const [way, setWay] = useState<"oauth" | "token">("oauth");
  // Each client gets a token of its own, so that the audit record names it rightly and it can be revoked alone.
  const [issued, setIssued] = useState<Partial<Record<string, string>>>({});
  const issue = useSubmit({
    mutationFn: (body: NewApiToken) => invalidateAfter(callApi("POST /tokens", { body }), "/tokens"),
    onSuccess: ({ name, token }) => setIssued((before) => ({ ...before, [name]: token })),
  });
  const token = way === "token" ? issued[client] : undefined;
  return (
    <Section
      title={t.title}
      description={way === "oauth" ? t.oauthHint : t.tokenHint}
      actions={<SegmentedControl label={t.way} options={WAYS} value={way} onChange={setWay} />}
    >
      <SegmentedControl label={t.client} options={CLIENT_OPTIONS} value={client} onChange={setClient} />
      {token && <Notice tone="good">{t.copyNow}</Notice>}
      {way === "oauth" || token ? (
        <SetupSteps setup={buildClientSetup(client, toolbox, token)} />
      ) : (
        <>
          <Form
            className="flex flex-wrap items-end gap-2"
            onSubmit={(field) => issue.mutate({ name: client, toolbox: toolbox.id, expiresAt: expiryOf(field) })}
          >
            <ExpiryField />
            <Button type="submit" variant="primary" icon={KeyRound} busy={issue.isPending}>
              {tokens.create}
            </Button>
          </Form>
          <ErrorNotice error={issue.error} />
        </>
      )}
    </Section>
  );
}

function SetupSteps({ setup: { text, language, file, signIn } }: { setup: ClientSetup }): ReactNode {
  return (
    <>
      <p className="text-xs text-muted">
        {file ? t.addTo : t.run} {file && <code className="text-ink">{file}</code>}
      </p>
      <Code text={text} language={language} />
      {signIn && (
        <>
          <p className="text-xs text-muted">{t.thenSignIn}</p>
          <CopyLine text={signIn} />
        </>
      )}
    </>
  );
}
