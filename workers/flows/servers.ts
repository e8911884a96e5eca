import { requireAccess } from "../access/access.ts";
import type { Principal, UserPrincipal } from "../access/principal.ts";
import { assertOwnerExistsStatement } from "../accounts/teams/owners.ts";
import { findTeam } from "../accounts/teams/teams.ts";
import { requireConnection } from "../bindings/connections.ts";
import { assembleCredential } from "../bindings/credentials/assembly.ts";
import { readStoredKey } from "../bindings/credentials/credentials.ts";
import { credentialScopeOf } from "../bindings/credentials/scope.ts";
import { secretsToSend } from "../bindings/credentials/sealing.ts";
import { commitServerDeletion } from "../bindings/deletion.ts";
import { inspectWithCredential, saveOffer } from "../bindings/refresh/refresh.ts";
import { readFromServer } from "../bindings/request.ts";
import { addItem, addItemWithKey } from "../bindings/toolbox/changes.ts";
import { findSuspension } from "../bindings/toolbox/items.ts";
import { defaultToolboxOf, type ToolboxRef } from "../bindings/toolbox/toolboxes.ts";
import { type Key, keyFieldsOf, namesIn } from "../contract/credentials/keys.ts";
import { removeParameters } from "../contract/credentials/url-keys.ts";
import type { PinnedProtocol } from "../contract/market/inspections.ts";
import type { Review } from "../contract/market/reviews.ts";
import type { NewServer, Server, ServerChanges, Snapshot } from "../contract/market/servers.ts";
import { CHAT_CAPABILITIES } from "../contract/protocol/capabilities.ts";
import { deleteServerCasesStatement } from "../evals/cases.ts";
import { deleteTestRuns } from "../evals/runs.ts";
import { closeLink } from "../link/endpoint.ts";
import { hasPromptsOrResources } from "../mcp/methods/prompts-and-resources.ts";
import { ApiError, invalidField } from "../platform/errors.ts";
import { createMask, hiddenInUrl, type Mask } from "../platform/secrets/mask.ts";
import { settingsOf } from "../platform/settings.ts";
import { commitBatch } from "../platform/storage/database.ts";
import { retryOnConflict } from "../registry/conflicts.ts";
import { toPublicUrl, toStoredUrl } from "../registry/endpoint.ts";
import { type HealthObservation, isOnline, recordHealth, recordHealthStatements } from "../registry/health/health.ts";
import { findOwnServerWithLatest, findServer, readServer } from "../registry/listings/listings.ts";
import { maskListing } from "../registry/listings/masking.ts";
import { requireServerRoom } from "../registry/listings/quota.ts";
import { type DeclaredAuth, parseDeclaredAuth } from "../registry/registration/declared-auth.ts";
import { inspectForListing } from "../registry/registration/inspection.ts";
import { detectListing, siteName } from "../registry/registration/naming.ts";
import { checkSlug, generateSlug } from "../registry/registration/slugs.ts";
import { requestReview } from "../registry/review/reviews.ts";
import { buildDraft, buildNextRevision, pinProtocolStatement } from "../registry/revisions/revisions.ts";
import { fillUnread, pickParts } from "../registry/revisions/snapshots.ts";
import { transitionStatements } from "../registry/transitions.ts";

/** What a revision holds for a server whose tools could not be listed. */
const EMPTY_OFFER = {
  ...pickParts({}),
  instructions: null,
  tools: [],
  protocol: null,
  capabilities: CHAT_CAPABILITIES,
  omissions: [],
};

/**
 * Registers a server as a private draft, adds it to the caller's toolbox and returns its slug. Only a link passes
 * `storedUrl`, since a `link://` URL would fail the check on typed ones.
 */
export async function registerServer(
  env: Env,
  owner: UserPrincipal,
  input: NewServer & { source?: "catalog" },
  storedUrl = toStoredUrl(env, input.url),
): Promise<string> {
  const {
    url: _url,
    slug: chosenSlug,
    team,
    auth: _auth,
    credentials: _credentials,
    pinnedProtocol = null,
    source,
    ...typed
  } = input;
  requireAccess(owner, "server.register", { openRegistration: settingsOf(env).REGISTRATION === "anyone" });
  const ownerId = team ? (await findTeam(env, owner, "team.create", team)).id : owner.user.id;
  const declared = parseDeclaredAuth(env, { ...input, url: storedUrl });
  const { url, clientSecret } = declared;
  const listing = maskListing(typed, maskOfLifted(declared, storedUrl));
  if (chosenSlug) await checkSlug(env, ownerId, chosenSlug);
  await requireServerRoom(env, ownerId);

  const credential = await assembleCredential(env, declared);
  const key = secretsToSend(credential);
  const { auth, offer, contact, serverInfo } = await inspectForListing(env, { ...declared, key, pinnedProtocol });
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
    const slug = await (chosenSlug ? checkSlug(env, ownerId, chosenSlug) : generateSlug(env, ownerId, names));
    const identity = {
      id: target.serverId,
      slug,
      ownerId,
      source: source ?? "registered",
      pinnedProtocol,
    } as const;
    const { server, revision } = await buildDraft(identity, content);
    await addItem(env, owner, { ...target, slug }, [
      assertOwnerExistsStatement(env, ownerId),
      ...(await transitionStatements(env, {
        type: "register",
        server,
        actor: owner,
        revision,
        pages: offer?.pages,
        clientSecret,
      })),
      ...recordHealthStatements(env, { ...target, revision: revision.number }, contact),
    ]);
    return slug;
  });
  try {
    if (namesIn(key).length > 0) await addItemWithKey(env, owner, { ...target, slug }, credential);
  } catch (error) {
    // Credentials are stored outside D1 and cannot be part of the batch, so the registration is undone here.
    await deleteServer(env, slug, owner);
    throw error;
  }
  return slug;
}

/**
 * Edits a server. It is contacted only when its URL, authentication or pinned protocol changes or credentials are
 * given, so its listing can be edited while it is down.
 */
export function changeServer(env: Env, slug: string, owner: UserPrincipal, changes: ServerChanges): Promise<void> {
  const {
    url: typedUrl,
    slug: requestedSlug = slug,
    auth: _auth,
    credentials: _credentials,
    pinnedProtocol: pin,
    ...listing
  } = changes;
  return retryOnConflict(async () => {
    const { server, latest } = await findOwnServerWithLatest(env, slug, owner);
    if (requestedSlug !== slug) throw invalidField("slug", "slug_fixed");
    const storedUrl = typedUrl === undefined || typedUrl === latest.url ? latest.url : toStoredUrl(env, typedUrl);
    const declared = parseDeclaredAuth(env, { ...changes, url: storedUrl }, latest);
    const { url, clientSecret, credentials, lifted } = declared;
    const ids = { ...idsOf(owner), serverId: server.id, slug };
    const isSameAddress = isAddressKept(latest, declared);

    const needsInspection =
      credentials || Object.keys(lifted).length > 0 || credentialScopeOf(declared) !== credentialScopeOf(latest);
    // A stored key is bound to its address. While that stays, the owner need give only the part of it that changes.
    const keepsKey = needsInspection && isSameAddress && keyFieldsOf(declared.auth).parameters.length > 0;
    const stored: Key = keepsKey ? await readStoredKey(env, { ...ids, url: latest.url, auth: latest.auth }) : {};
    const credential = await assembleCredential(env, declared, stored);
    const key = secretsToSend(credential);
    const pinnedProtocol = pin === undefined ? server.pinnedProtocol : pin;
    const isRepinned = pinnedProtocol !== server.pinnedProtocol;
    const inspected = needsInspection ? await inspectForListing(env, { ...declared, key, pinnedProtocol }) : undefined;
    const contact = inspected?.contact ?? (isRepinned ? await tryPin(env, slug, owner, pinnedProtocol) : undefined);
    const known = isSameAddress ? latest : EMPTY_OFFER;
    const offer = inspected?.offer ? fillUnread(inspected.offer, known) : isSameAddress ? {} : EMPTY_OFFER;
    const auth = inspected?.auth ?? declared.auth;
    const target = { ...ids, url, auth };

    const content = maskListing({ ...latest, ...listing }, maskOfLifted(declared, storedUrl, latest.url));
    const revision = await buildNextRevision(latest, { ...content, ...offer, url, auth });
    const edit = [
      ...(await transitionStatements(env, {
        type: "revise",
        server,
        actor: owner,
        latest,
        revision,
        pages: inspected?.offer?.pages,
        clientSecret,
      })),
      ...(isRepinned ? [pinProtocolStatement(env, { id: server.id, pinnedProtocol })] : []),
      ...(contact ? recordHealthStatements(env, { ...target, revision: revision.number }, contact) : []),
    ];
    await (namesIn(key).length > 0 ? addItemWithKey(env, owner, target, credential, edit) : commitBatch(env, edit));
  });
}

/**
 * Contacts a server under a new pin, with its owner's credential, and throws if it cannot be used so. A pin can always be
 * removed, also from a server that is down.
 */
async function tryPin(
  env: Env,
  slug: string,
  owner: UserPrincipal,
  pinnedProtocol: PinnedProtocol,
): Promise<HealthObservation> {
  const connection = await requireConnection(env, idsOf(owner), slug);
  const { problem, protocol } = await inspectWithCredential(env, { ...connection, pinnedProtocol });
  const online = isOnline(problem);
  if (problem && !online && pinnedProtocol) throw new ApiError(problem);
  return { online, protocol: problem ? null : protocol };
}

/** Whether an edit leaves a server's URL as it was, apart from the keys that it moves out of it. */
function isAddressKept(latest: Snapshot, { url, auth }: DeclaredAuth): boolean {
  const moved = keyFieldsOf(auth).parameters.map(({ name }) => name.toLowerCase());
  return url === latest.url || url === removeParameters(latest.url, ({ name }) => moved.includes(name.toLowerCase()));
}

/**
 * Makes the mask for the keys that are leaving a server's URL. Its listing may quote them, and nothing could find them
 * there once the URL no longer has them.
 */
function maskOfLifted({ url, auth, lifted }: DeclaredAuth, ...earlierUrls: string[]): Mask {
  const staying = hiddenInUrl({ url, auth });
  const left = earlierUrls
    .flatMap((earlier) => hiddenInUrl({ url: earlier, auth }))
    .filter((key) => !staying.includes(key));
  return createMask([...Object.values(lifted), ...left]);
}

/** Lists the server again with the owner's credentials. A failure changes nothing but the server's health. */
export async function refreshServer(env: Env, slug: string, owner: UserPrincipal): Promise<void> {
  await findServer(env, owner, "server.manage", slug);
  const target = await requireConnection(env, idsOf(owner), slug);
  const inspected = await inspectWithCredential(env, target);
  const { problem } = inspected;
  if (problem) {
    await recordHealth(env, target, { online: isOnline(problem) });
    throw new ApiError(problem);
  }
  await saveOffer(env, target, inspected);
}

/** Reads a server's listing. A user who has it in their toolbox is told if it is missing because it is suspended. */
export async function readListing(env: Env, slug: string, principal: Principal): Promise<Server> {
  try {
    return await readServer(env, slug, principal);
  } catch (error) {
    const { user } = principal;
    throw (error instanceof ApiError && user && (await findSuspension(env, defaultToolboxOf(user.id), slug))) || error;
  }
}

/**
 * Asks for a review. A revision does not hold resources, and many servers declare them and have none. So a
 * server without tools is asked for them now.
 */
export function submitServer(env: Env, slug: string, owner: UserPrincipal): Promise<Review> {
  return requestReview(env, slug, owner, async () =>
    readFromServer(env, await requireConnection(env, idsOf(owner), slug), hasPromptsOrResources),
  );
}

/** Deletes a server and every user's credentials for it. Other users keep a toolbox item that says it was deleted. */
export function deleteServer(env: Env, slug: string, owner: UserPrincipal): Promise<void> {
  return retryOnConflict(async () => {
    const { server, latest } = await findOwnServerWithLatest(env, slug, owner);
    await closeLink(env, latest.url, "Its server was deleted in Madang.");
    await deleteTestRuns(env, server.id);
    const ownerIds = [...new Set([owner.user.id, server.ownerId ?? owner.user.id])];
    await commitServerDeletion(env, { ownerIds, serverId: server.id }, [
      deleteServerCasesStatement(env, server.id),
      ...(await transitionStatements(env, { type: "delete", server, actor: owner })),
    ]);
  });
}

/** An owner works on their server from their default toolbox, with their own credential. */
function idsOf({ user }: UserPrincipal): ToolboxRef & { holderId: string } {
  return { ...defaultToolboxOf(user.id), holderId: user.id };
}
