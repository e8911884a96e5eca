import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import type { Server } from "../../../../workers/contract/market/servers.ts";
import { dropListingQueries, invalidate, MARKET_COLLECTIONS } from "../../../api/cache.ts";
import { callApi } from "../../../api/client.ts";
import { useInstance } from "../../../api/session.ts";
import { useTeams } from "../../../api/teams.ts";
import { isLinked } from "../../../publishing/publication-status.ts";
import { transferring } from "../../../teams/messages.ts";
import { NewOwnerFields, readNewOwner } from "../../../teams/owner-fields.tsx";
import { PersonField } from "../../../teams/person.tsx";
import { Form } from "../../../ui/forms/field.tsx";
import { Section } from "../../../ui/layout/page.tsx";
import { ListRow } from "../../../ui/layout/rows.tsx";
import { ConfirmButton } from "../../../ui/overlays/confirm-button.tsx";
import { Notice } from "../../../ui/status/notice.tsx";
import { QueryView } from "../../../ui/status/states.tsx";
import { Explained } from "../../../ui/text/explained.tsx";
import { LimitForm } from "./limit-form.tsx";
import { t } from "./messages.ts";

/** A listing's tab for its owners and admins: who may use the server, and who owns it. */
export default function AccessTab({ server }: { server: Server }): ReactNode {
  const isAdmin = useInstance().user?.role === "admin";
  return (
    <div className="grid max-w-3xl gap-8">
      <Section title={t.limit} description={[t.limitHint, server.status === "draft" ? t.draftHint : ""].join(" ")}>
        <LimitForm server={server} />
      </Section>
      {!server.sample && <Ownership server={server} isAdmin={isAdmin} />}
      {isAdmin && (
        <Section title={t.why}>
          <Form className="card p-4" onSubmit={() => {}}>
            <PersonField>{({ userId }) => <AccessOf slug={server.slug} user={userId} />}</PersonField>
          </Form>
        </Section>
      )}
    </div>
  );
}

function Ownership({ server, isAdmin }: { server: Server; isAdmin: boolean }): ReactNode {
  const [, navigate] = useLocation();
  const teams = useTeams().filter(({ slug, role }) => slug !== server.team && (isAdmin || role === "owner"));

  async function transfer(field: (name: string) => string): Promise<void> {
    const { mine, status } = await callApi("POST /servers/{slug}/transfer", {
      params: { slug: server.slug },
      body: readNewOwner(field),
    });
    if (mine || status !== "draft") return invalidate("/teams", ...MARKET_COLLECTIONS);
    // An admin who gives a draft away can no longer read it.
    navigate("/mine", { replace: true });
    await Promise.all([dropListingQueries(), invalidate("/teams")]);
  }

  const button = (isAdmin || teams.length > 0) && !isLinked(server) && (
    <ConfirmButton
      label={transferring.action}
      title={transferring.title(server.name)}
      description={transferring.hint}
      action={transfer}
    >
      <NewOwnerFields teams={teams} offersPerson={isAdmin} nobody={transferring.choose} required />
    </ConfirmButton>
  );
  return (
    <ul className="card">
      <ListRow title={t.ownedBy(server.publisher ?? "")} facts={[server.team]} actions={button} />
    </ul>
  );
}

function AccessOf({ slug, user }: { slug: string; user: string }): ReactNode {
  const explanation = useQuery({
    queryKey: ["/servers", slug, "access", user],
    queryFn: () => callApi("GET /servers/{slug}/access", { params: { slug }, query: { user } }),
    staleTime: 0,
  });
  return (
    <QueryView query={explanation}>
      {(found) => (
        <Notice tone={found.allowed ? "good" : "warn"}>
          <p className="font-medium">{found.allowed ? t.allowed : t.refused}</p>
          <p>
            <Explained of={found} />
          </p>
        </Notice>
      )}
    </QueryView>
  );
}
