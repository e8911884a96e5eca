import { Blocks, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Team } from "../../../workers/contract/teams.ts";
import { chooseToolbox, useToolboxes } from "../../api/toolboxes.ts";
import { toolboxes } from "../../toolboxes/messages.ts";
import { NewToolboxDialog } from "../../toolboxes/new-toolbox-dialog.tsx";
import { Button } from "../../ui/button.tsx";
import { Section } from "../../ui/layout/page.tsx";
import { ListRow, RowList } from "../../ui/layout/rows.tsx";
import { EmptyState, QueryView } from "../../ui/status/states.tsx";
import { t } from "./messages.ts";

/** Lists a team's toolboxes for its members. Each leads to Settings, where all toolboxes are edited. */
export function TeamToolboxes({ team }: { team: Team }): ReactNode {
  const all = useToolboxes();
  const [creating, setCreating] = useState(false);
  const create = team.role === "owner" && (
    <Button size="small" icon={Plus} onClick={() => setCreating(true)}>
      {toolboxes.create}
    </Button>
  );
  return (
    <Section title={t.toolboxes} description={t.toolboxesHint} actions={create}>
      <QueryView query={all}>
        {(items) => (
          <RowList
            items={items.filter((toolbox) => toolbox.team === team.slug)}
            empty={<EmptyState icon={Blocks} title={t.noToolboxes} />}
          >
            {({ id, name, url }) => (
              <ListRow
                key={id}
                title={
                  <Link href="/settings" className="hover:underline" onClick={() => chooseToolbox(id)}>
                    {name}
                  </Link>
                }
                facts={[url]}
              />
            )}
          </RowList>
        )}
      </QueryView>
      {creating && <NewToolboxDialog team={team.slug} onClose={() => setCreating(false)} />}
    </Section>
  );
}
