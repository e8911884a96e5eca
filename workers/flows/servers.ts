import type { UserPrincipal } from "../access/principal.ts";
import { credentialScopeOf, matchHeaders } from "../bindings/credentials/scope.ts";
import { commitServerDeletion } from "../bindings/deletion.ts";
import { inspectWithCredential } from "../bindings/refresh.ts";
import { addItem, addItemWithKey } from "../bindings/toolbox/changes.ts";
import { defaultToolboxOf, type ToolboxRef } from "../bindings/toolbox/toolboxes.ts";
import type { NewServer, ServerChanges } from "../contract/servers.ts";
import { deleteTestCasesStatement } from "../evals/cases.ts";
import { deleteTestRuns } from "../evals/runs.ts";
import { closeLink } from "../link/endpoint.ts";
import { ApiError, invalidField } from "../platform/errors.ts";
import { commitBatch } from "../platform/storage/database.ts";
import { retryOnConflict } from "../registry/conflicts.ts";
import { toPublicUrl, toStoredUrl } from "../registry/endpoint.ts";
import { isOnline, recordHealth, recordHealthStatements } from "../registry/health/health.ts";
import { findOwnServerWithLatest } from "../registry/listings/listings.ts";
import { parseDeclaredAuth } from "../registry/registration/declared-auth.ts";
import { inspectForListing } from "../registry/registration/inspection.ts";
import { detectListing, siteName } from "../registry/registration/naming.ts";
import { checkSlug, generateSlug } from "../registry/registration/slugs.ts";
import { recordOffer } from "../registry/revisions/offers.ts";
import { buildDraft, buildNextRevision } from "../registry/revisions/revisions.ts";
import { transitionStatements } from "../registry/transitions.ts";

/** What a revision holds for a server whose tools could not be listed. */
const EMPTY_OFFER = { instructions: null, tools: [], protocol: null, omissions: [] };

/**
 * Registers a server as a private draft, adds it to its owner's toolbox and returns its slug. Only a link passes `url`,
 * since a `link://` URL would fail the check on typed ones.
 */
export async function registerServer(
  env: Env,
  owner: UserPrincipal,
  input: NewServer,
  url = toStoredUrl(env, input.url),
): Promise<string> {
  const { url: _url, slug: chosenSlug, auth: _auth, credentials: _credentials, ...listing } = input;
  const { auth: declared, clientSecret, credentials } = parseDeclaredAuth(env, input);
  const headers = declared && credentials && matchHeaders(declared, credentials);
  if (chosenSlug) await checkSlug(env, owner.user.id, chosenSlug);

  const { auth, offer, contact, serverInfo } = await inspectForListing(env, { url, auth: declared, headers });
  const address = toPublicUrl(env, url);
  const detected = detectListing(address, serverInfo, offer?.instructions ?? null);
  const content = {
    category: null,
    tags: [],
    starters: [],
    ...detected,
    ...listing,
    ...(offer ?? EMPTY_OFFER),
    url,
    auth,
  };
  const names = [listing.name, serverInfo?.name, serverInfo?.title, siteName(address)].flatMap((name) => name ?? []);
  const target = { ...idsOf(owner), serverId: crypto.randomUUID(), url, auth };

  const slug = await retryOnConflict(async () => {
    const slug = await (chosenSlug
      ? checkSlug(env, owner.user.id, chosenSlug)
      : generateSlug(env, owner.user.id, names));
    const identity = { id: target.serverId, slug, ownerId: owner.user.id, source: "registered" } as const;
    const { server, revision } = await buildDraft(identity, content);
    await addItem(env, { ...target, slug }, [
      ...(await transitionStatements(env, { type: "register", server, actor: owner, revision, clientSecret })),
      ...recordHealthStatements(env, { ...target, revision: revision.number }, contact),
    ]);
    return slug;
  });
  try {
    if (headers) await addItemWithKey(env, { ...target, slug }, headers);
  } catch (error) {
    // Credentials are stored outside D1 and cannot be part of the batch, so the registration is undone here.
    await deleteServer(env, slug, owner);
    throw error;
  }
  return slug;
}

/**
 * Edits a server. It is contacted only when its URL or authentication changes or credentials are given, so its listing
 * can be edited while it is down.
 */
export function changeServer(env: Env, slug: string, owner: UserPrincipal, changes: ServerChanges): Promise<void> {
  const { url: typedUrl, slug: requestedSlug = slug, auth: _auth, credentials: _credentials, ...listing } = changes;
  return retryOnConflict(async () => {
    const { server, latest } = await findOwnServerWithLatest(env, slug, owner);
    if (requestedSlug !== slug) throw invalidField("slug", "slug_fixed");
    const url = typedUrl === undefined || typedUrl === latest.url ? latest.url : toStoredUrl(env, typedUrl);
    const { auth: declared, clientSecret, credentials } = parseDeclaredAuth(env, changes, latest.auth);
    const wanted = { url, auth: declared ?? latest.auth };
    const givenHeaders = credentials && matchHeaders(wanted.auth, credentials);

    const needsInspection = givenHeaders || credentialScopeOf(wanted) !== credentialScopeOf(latest);
    // Stored credentials are bound to the old URL and auth settings, so only the given ones are sent.
    const inspected = needsInspection
      ? await inspectForListing(env, { url, auth: declared, headers: givenHeaders })
      : undefined;
    const offer = inspected?.offer ?? (url === latest.url ? {} : EMPTY_OFFER);
    const auth = inspected?.auth ?? wanted.auth;
    const target = { ...idsOf(owner), serverId: server.id, slug, url, auth };

    const revision = await buildNextRevision(latest, { ...latest, ...listing, ...offer, url, auth });
    const edit = [
      ...(await transitionStatements(env, { type: "revise", server, actor: owner, latest, revision, clientSecret })),
      ...(inspected ? recordHealthStatements(env, { ...target, revision: revision.number }, inspected.contact) : []),
    ];
    await (givenHeaders ? addItemWithKey(env, target, givenHeaders, edit) : commitBatch(env, edit));
  });
}

/** Lists the tools again with the owner's credentials. A failure changes nothing but the server's health. */
export async function refreshServer(env: Env, slug: string, owner: UserPrincipal): Promise<void> {
  const { server, latest } = await findOwnServerWithLatest(env, slug, owner);
  const { url, auth, number: revision } = latest;
  const target = { ...idsOf(owner), serverId: server.id, url, auth, revision };
  const { problem, ...offer } = await inspectWithCredential(env, target);
  if (problem) {
    await recordHealth(env, target, { online: isOnline(problem) });
    throw new ApiError(problem);
  }
  await recordOffer(env, target, offer);
}

/** Deletes a server and every user's credentials for it. Other users keep a toolbox item that says it was deleted. */
export function deleteServer(env: Env, slug: string, owner: UserPrincipal): Promise<void> {
  return retryOnConflict(async () => {
    const { server, latest } = await findOwnServerWithLatest(env, slug, owner);
    await closeLink(env, latest.url, "Its server was deleted in Madang.");
    await deleteTestRuns(env, server.id);
    await commitServerDeletion(env, { ownerId: owner.user.id, serverId: server.id }, [
      deleteTestCasesStatement(env, owner.user.id, server.id),
      ...(await transitionStatements(env, { type: "delete", server, actor: owner })),
    ]);
  });
}

/** An owner works on their server from their default toolbox, with their own credential. */
function idsOf({ user }: UserPrincipal): ToolboxRef & { holderId: string } {
  return { ...defaultToolboxOf(user.id), holderId: user.id };
}
