// A visit is one new user's time on Madang, with a server, a toolbox and a dialogue of their own. The soak and the
// seeded runs both play visits.
import { randomUUID } from "node:crypto";
import { expect } from "vitest";
import { signUp, withToken } from "../../support/caller.ts";
import { expectSuccess, publish } from "../../support/market.ts";
import { addTeam } from "../../support/teams.ts";
import { openDialogue } from "../../support/turns.ts";

let actionCount = 0;

/** Repeats a request that asks a server, for as long as that server fails. */
async function untilServerAnswers(send) {
  const { status, body } = await send();
  expect(status, JSON.stringify(body)).toBeOneOf([200, 201, 422]);
  return status === 422 ? untilServerAnswers(send) : body;
}

/** The visitor publishes the workshop, and then uses it with a key of their own or with the shared key of a team. */
export async function beginVisit({ product, admin, count }, server, random) {
  const user = await signUp(product);
  const slug = `s${randomUUID().slice(0, 8)}`;
  const listing = { url: server.url, slug, description: "Repeats texts, saves notes and writes reports." };
  const [ownKey, sharedKey] = [randomUUID(), randomUUID()];
  await untilServerAnswers(() => user.post("/servers", { ...listing, credentials: { "x-key": ownKey } }));
  await publish(user, admin, slug);

  const team = random.chance(2 / 3) ? await addTeam(admin, { owners: [admin], members: [user] }) : undefined;
  const owner = team ? admin : user;
  const fields = { slug: "work", team, gatewayApproval: "madang" };
  const { id: toolbox } = await expectSuccess(owner.post("/toolboxes", fields));
  const item = `/toolboxes/${toolbox}/servers/${slug}`;
  await untilServerAnswers(() =>
    owner.put(item, team ? { credential: "shared", credentials: { "x-key": sharedKey } } : {}),
  );
  count(team ? "visit in a team" : "visit alone");

  return {
    ...{ admin, user, server, slug, team, toolbox, item, random, count },
    key: team ? sharedKey : ownKey,
    dialogue: await openDialogue(user, { toolbox }),
    /** The messages that the visitor sent, and the events that they read. */
    texts: [],
    events: [],
    /** The actions whose one call belongs to no turn, by name. */
    directCalls: [],
  };
}

/**
 * Gives an action a name, and an API token of that name to act with. Its calls' texts begin with the name and their audit
 * entries have it as `tokenName`, so that what a server got can be matched with what was recorded.
 */
export async function beginAction({ user }) {
  const name = `action-${++actionCount}`;
  return { name, caller: await withToken(user, { name }), input: () => ({ text: `${name} ${randomUUID()}` }) };
}

export const actionOf = ({ text }) => text.split(" ")[0];
