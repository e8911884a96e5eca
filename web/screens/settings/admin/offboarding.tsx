import type { ReactNode } from "react";
import type { Member } from "../../../../workers/contract/accounts.ts";
import { invalidateAfter } from "../../../api/cache.ts";
import { callApi } from "../../../api/client.ts";
import { TEAM_COLLECTIONS, useTeams } from "../../../api/teams.ts";
import { NewOwnerFields, readNewOwner } from "../../../teams/owner-fields.tsx";
import { ConfirmButton } from "../../../ui/overlays/confirm-button.tsx";
import { t } from "./messages.ts";

interface OffboardingButtonsProps {
  member: Member;
  /** Called once the person is deleted, before anything is fetched again. */
  onDeleted?: () => void;
}

/** Deactivates a person. Deleting them is offered only after that, since it cannot be undone. */
export function OffboardingButtons({ member: { id, name, active }, onDeleted }: OffboardingButtonsProps): ReactNode {
  const teams = useTeams();
  const params = { id };

  function setActive(value: boolean): Promise<unknown> {
    return invalidateAfter(callApi("PATCH /users/{id}", { params, body: { active: value } }), "/users", "/teams");
  }

  function remove(field: (name: string) => string): Promise<unknown> {
    const { team, email } = readNewOwner(field);
    return invalidateAfter(
      callApi("DELETE /users/{id}", { params, query: { transferTo: team ?? email } }).then(() => onDeleted?.()),
      "/users",
      "/usage",
      ...TEAM_COLLECTIONS,
    );
  }

  // The key keeps an open dialog from turning into that of the opposite action.
  if (active) {
    return (
      <ConfirmButton
        key="deactivate"
        size="small"
        danger
        label={t.deactivate}
        title={t.deactivateTitle(name)}
        description={t.deactivateHint}
        action={() => setActive(false)}
      />
    );
  }
  return (
    <>
      <ConfirmButton
        size="small"
        label={t.activate}
        title={t.activateTitle(name)}
        description={t.activateHint}
        action={() => setActive(true)}
      />
      <ConfirmButton
        size="small"
        danger
        label={t.delete}
        title={t.deleteTitle(name)}
        description={t.deleteHint}
        action={remove}
      >
        <NewOwnerFields teams={teams} offersPerson nobody={t.deleteServers} />
      </ConfirmButton>
    </>
  );
}
