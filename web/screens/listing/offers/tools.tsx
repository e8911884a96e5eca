import { Play, Square, Wrench } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Link } from "wouter";
import type { JsonObject } from "../../../../workers/contract/common.ts";
import type { Server } from "../../../../workers/contract/market/servers.ts";
import type { Tool } from "../../../../workers/contract/protocol/mcp.ts";
import { useInstance } from "../../../api/session.ts";
import { signInPath } from "../../../app/paths.ts";
import { descriptionOf } from "../../../servers/built-in-text.ts";
import { Findings } from "../../../servers/findings.tsx";
import { ArgumentsForm } from "../../../tools/arguments-form.tsx";
import { SchemaParameters, ToolTitle } from "../../../tools/definition.tsx";
import { CallCard } from "../../../turns/cards/call-card.tsx";
import { callsOf } from "../../../turns/turn.ts";
import { Button, buttonClass } from "../../../ui/button.tsx";
import { useDraft } from "../../../ui/forms/draft.ts";
import { Disclosure } from "../../../ui/layout/disclosure.tsx";
import { ErrorNotice } from "../../../ui/status/notice.tsx";
import { EmptyState } from "../../../ui/status/states.tsx";
import { Code, Json } from "../../../ui/text/code.tsx";
import { t } from "../messages.ts";
import { FormWithResult, ItemBrowser, ItemDescription } from "./item-browser.tsx";
import { type ManualCalls, useManualCalls } from "./use-manual-calls.ts";

export function ToolsTab({ server }: { server: Server }): ReactNode {
  const { user } = useInstance();
  const calls = useManualCalls(server.slug, user !== null);
  if (server.tools.length === 0) {
    return (
      <EmptyState icon={Wrench} title={t.noTools}>
        {server.auth.type !== "none" && t.noToolsHint}
      </EmptyState>
    );
  }
  const items = server.tools.map((tool) => ({
    name: tool.name,
    description: descriptionOf(server, tool.description),
    tool,
  }));
  return (
    <ItemBrowser label={t.tools} param="tool" items={items}>
      {({ description, tool }) => (
        <>
          <h2 className="text-base">
            <ToolTitle tool={tool} />
          </h2>
          <ItemDescription text={description} />
          {user && server.usable ? (
            <ToolRunner key={JSON.stringify(tool.inputSchema)} slug={server.slug} tool={tool} calls={calls} />
          ) : (
            <ToolPreview tool={tool} needsSignIn={!user} />
          )}
          <ToolDetails server={server} tool={tool} />
        </>
      )}
    </ItemBrowser>
  );
}

function ToolPreview({ tool, needsSignIn }: { tool: Tool; needsSignIn: boolean }): ReactNode {
  return (
    <div className="card grid justify-items-start gap-4 p-4">
      <SchemaParameters schema={tool.inputSchema} />
      {needsSignIn && (
        <Link href={signInPath()} className={buttonClass()}>
          {t.signInToRun}
        </Link>
      )}
    </div>
  );
}

function ToolRunner({ slug, tool, calls }: { slug: string; tool: Tool; calls: ManualCalls }): ReactNode {
  const { dialogueId, turns, busy, run, stop } = calls;
  const draft = useDraft(`tool.${slug}.${tool.name}`);
  const turn = turns.findLast((each) => each.message === null && callsOf(each)[0]?.tool === tool.name);
  const call = turn && callsOf(turn)[0];
  const resultElement = useRef<HTMLDivElement>(null);
  const [ran, setRan] = useState(false);
  // On a phone the result is below the form, and may be out of sight.
  useEffect(() => {
    if (ran) resultElement.current?.scrollIntoView({ block: "nearest" });
  }, [turn?.ending, call?.callId]);

  function submit(values: JsonObject): void {
    setRan(true);
    run(tool.name, values);
  }

  const form = (
    <ArgumentsForm schema={tool.inputSchema} draft={draft} onSubmit={submit}>
      <Button type="submit" variant="primary" icon={Play} busy={busy}>
        {t.run}
      </Button>
      {busy && dialogueId && (
        <Button icon={Square} onClick={stop}>
          {t.stop}
        </Button>
      )}
    </ArgumentsForm>
  );
  return (
    <>
      <ErrorNotice error={calls.error} />
      <FormWithResult form={form}>
        {dialogueId && turn && call && (
          <div ref={resultElement} className="grid scroll-my-4 gap-2">
            <CallCard key={turn.id} dialogueId={dialogueId} turn={turn} call={call} besideForm />
            <Link href={`/chat/${dialogueId}`} className="link justify-self-end text-xs">
              {t.history}
            </Link>
          </div>
        )}
      </FormWithResult>
    </>
  );
}

function ToolDetails({ server, tool }: { server: Server; tool: Tool }): ReactNode {
  const findings = server.mine ? server.findings.filter((finding) => finding.tool === tool.name) : [];
  return (
    <>
      {findings.length > 0 && <Findings findings={findings} />}
      <div className="grid gap-1">
        {tool.outputSchema && (
          <Disclosure summary={t.output}>
            <SchemaParameters schema={tool.outputSchema} />
          </Disclosure>
        )}
        <Disclosure summary={t.definition}>
          <Json value={tool} />
        </Disclosure>
        {server.instructions && (
          <Disclosure summary={t.instructions}>
            <Code text={server.instructions} />
          </Disclosure>
        )}
      </div>
    </>
  );
}
