import { audienceOf, matchHeaders } from "../bindings/audience.ts";
import { storeCredentials, withCredential } from "../bindings/credentials.ts";
import { deletePinsStatement, forgetOrphans, forgetUserCredentials, forgetUserOrphans } from "../bindings/erasure.ts";
import { bindOrShelveStatements, bindStatements, unbindStatements } from "../bindings/toolbox.ts";
import type { User } from "../contract/accounts.ts";
import type { NewServer, ServerChanges } from "../contract/servers.ts";
import { deleteCasesStatement } from "../evals/cases.ts";
import { forgetRuns } from "../evals/runs.ts";
import { closeLink } from "../link/hop.ts";
import { commit } from "../platform/database.ts";
import { ApiError, invalidField } from "../platform/errors.ts";
import { keepClientSecret } from "../registry/client-secrets.ts";
import { declaredAuth } from "../registry/declared-auth.ts";
import { publicUrl, storedUrl } from "../registry/endpoint.ts";
import { isOnline, noteHealth, recordContact } from "../registry/health.ts";
import { findDraft } from "../registry/listings.ts";
import { detectListing, siteName } from "../registry/naming.ts";
import { createServer, deleteServerStatements } from "../registry/ownership.ts";
import { untilSettled } from "../registry/races.ts";
import { recordOffer, revise } from "../registry/revisions.ts";
import { checkSlug, detectSlug } from "../registry/slugs.ts";
import { survey, surveyForListing } from "../registry/survey.ts";

const UNLISTED = { instructions: null, tools: [], protocol: null, omissions: [] };

/** Makes a private draft and puts it into its owner's toolbox. Gives its slug. Only a link gives its own `url`. */
export async function registerServer(
  env: Env,
  owner: User,
  input: NewServer,
  url = storedUrl(env, input.url),
): Promise<string> {
  const { url: _typed, slug: chosen, auth: _auth, credentials: _credentials, ...text } = input;
  const { auth: declared, clientSecret, credentials } = declaredAuth(env, input);
  const headers = declared && credentials && matchHeaders(declared, credentials);
  if (chosen) await checkSlug(env, owner.id, chosen);

  const { auth, offer, contact, serverInfo } = await surveyForListing(env, { url, auth: declared, headers });
  const address = publicUrl(env, url);
  const detected = detectListing(address, serverInfo, offer?.instructions ?? null);
  const content = { category: null, tags: [], starters: [], ...detected, ...text, ...(offer ?? UNLISTED), url, auth };
  const names = [text.name, serverInfo?.name, serverInfo?.title, siteName(address)].flatMap((name) => name ?? []);
  const target = { userId: owner.id, serverId: crypto.randomUUID(), url, auth };

  await forgetUserOrphans(env, owner.id);
  const slug = await untilSettled(async () => {
    const slug = await (chosen ? checkSlug(env, owner.id, chosen) : detectSlug(env, owner.id, names));
    const identity = { id: target.serverId, slug, ownerId: owner.id };
    const { server, latest, statements } = await createServer(env, identity, content);
    await commit(env, [
      ...statements,
      ...(await keepClientSecret(env, target, clientSecret)),
      ...recordContact(env, { ...target, revision: latest.number }, contact),
      ...(headers ? bindOrShelveStatements : bindStatements)(env, owner.id, server),
    ]);
    return slug;
  });
  try {
    if (headers) await storeCredentials(env, target, headers);
  } catch (error) {
    // Credentials live outside D1, and so outside the batch.
    await deleteServer(env, slug, owner);
    throw error;
  }
  return slug;
}

/** The server is contacted only when the way to it changes, so its listing can be edited while it is down. */
export function changeServer(env: Env, slug: string, owner: User, changes: ServerChanges): Promise<void> {
  const { url: typed, slug: renamed = slug, auth: _auth, credentials: _credentials, ...text } = changes;
  return untilSettled(async () => {
    const { server, latest } = await findDraft(env, slug, owner);
    if (renamed !== slug) throw invalidField("slug", "A slug never changes");
    const url = typed === undefined || typed === latest.url ? latest.url : storedUrl(env, typed);
    const { auth: declared, clientSecret, credentials } = declaredAuth(env, changes, latest.auth);
    const wanted = { url, auth: declared ?? latest.auth };
    const given = credentials && matchHeaders(wanted.auth, credentials);

    const rerouted = given || audienceOf(wanted) !== audienceOf(latest);
    // Stored credentials are bound to the old URL and auth settings, so only the given ones are sent.
    const found = rerouted ? await surveyForListing(env, { url, auth: declared, headers: given }) : undefined;
    const offer = found?.offer ?? (url === latest.url ? {} : UNLISTED);
    const auth = found?.auth ?? wanted.auth;
    const target = { userId: owner.id, serverId: server.id, url, auth };

    const { latest: revised, statements } = await revise(env, latest, { ...latest, ...text, ...offer, url, auth });
    await commit(env, [
      ...statements,
      ...(await keepClientSecret(env, target, clientSecret)),
      ...(found ? recordContact(env, { ...target, revision: revised.number }, found.contact) : []),
      ...(given ? bindOrShelveStatements(env, owner.id, server) : []),
    ]);
    if (given) await storeCredentials(env, target, given);
  });
}

/** Lists the tools again with the owner's credentials. A failure changes nothing but the server's health. */
export async function refreshServer(env: Env, slug: string, owner: User): Promise<void> {
  const { server, latest } = await findDraft(env, slug, owner);
  const { url, auth, number: revision } = latest;
  const target = { userId: owner.id, serverId: server.id, url, auth, revision };
  const { problem, ...offer } = await withCredential(env, target, (headers) => survey(env, url, headers));
  if (problem) {
    await noteHealth(env, target, { online: isOnline(problem) });
    throw ApiError.from(problem);
  }
  await recordOffer(env, target, offer);
}

/** Every user's credentials go with it. Other users keep a toolbox item that says it was deleted. */
export function deleteServer(env: Env, slug: string, owner: User): Promise<void> {
  return untilSettled(async () => {
    const { server, latest } = await findDraft(env, slug, owner);
    await closeLink(env, latest.url, "Its server was deleted in Madang.");
    await forgetUserCredentials(env, owner.id, server.id);
    await forgetRuns(env, server.id);
    await commit(env, [
      deleteCasesStatement(env, owner.id, server.id),
      ...deleteServerStatements(env, server, owner),
      ...unbindStatements(env, owner.id, server.id),
      deletePinsStatement(env, [server.id]),
    ]);
    await forgetOrphans(env, [server.id]);
  });
}
