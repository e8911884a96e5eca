import { randomUUID } from "node:crypto";
import type { Caller, SignedInUser } from "./caller.ts";
import { expectSuccess } from "./market.ts";

interface People {
  owners?: Pick<SignedInUser, "id">[];
  members?: Pick<SignedInUser, "id">[];
}

/** Makes a team under a new slug, unless `fields` gives one, and returns the slug. */
export async function addTeam(admin: Caller, { owners = [], members = [] }: People = {}, fields: object = {}) {
  const { slug } = await expectSuccess(
    admin.post("/teams", { slug: `t${randomUUID().slice(0, 8)}`, name: "A team", ...fields }),
  );
  for (const { id } of [...owners, ...members]) {
    const role = owners.some((owner) => owner.id === id) ? "owner" : "member";
    await expectSuccess(admin.post(`/teams/${slug}/members`, { userId: id, role }));
  }
  return String(slug);
}
