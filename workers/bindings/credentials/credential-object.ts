import { DurableObject } from "cloudflare:workers";
import type { Key } from "../../contract/keys.ts";
import type { Explanation } from "../../contract/reasons/explain.ts";
import { logFailure } from "../../platform/errors.ts";
import { type Consent, refreshTokens, revokeTokens, type Tokens } from "../oauth/tokens.ts";
import {
  type Credential,
  type CredentialRef,
  isDueForRefresh,
  type StoredCredentialId,
  secretsToSend,
  unsealCredential,
} from "./sealing.ts";
import { openCredentialStore, type StoredCredential } from "./store.ts";

/**
 * The result of looking up a holder's credential. `refreshed` marks tokens that were issued during this very request, so
 * that another refresh would not help.
 */
export type CredentialLookup =
  | ({ kind: "ready"; generation: number; refreshed: boolean } & Key)
  | { kind: "missing" }
  | { kind: "failed"; cause: Explanation };

type SignedIn = Credential & { tokens: Tokens };

/**
 * The Durable Object that owns one holder's credential for one server. Nothing else may change the credential or use its
 * refresh token. The Worker exports it as `Grant`.
 */
export class CredentialObject extends DurableObject<Env> {
  readonly #store = openCredentialStore(this.env, this.ctx.storage);
  /** The token refreshes that are under way, by the generation that each replaces. */
  readonly #refreshes = new Map<number, Promise<Explanation | null>>();

  /**
   * Replaces the credential's key or its tokens, and keeps the other. Returns false, and stores nothing, when
   * `writeCredentialRow` refuses it.
   */
  async save(ref: CredentialRef, changes: Credential): Promise<boolean> {
    const credential = { ...(await this.#open(ref))?.credential, ...changes };
    await this.#store.replace(ref, await this.#store.prepare(ref, credential));
    return this.#store.current() !== null;
  }

  /**
   * Returns the newest credential. Tokens are refreshed first if they are about to expire or are of the `rejected`
   * generation.
   */
  async access(ref: CredentialRef, rejected?: number): Promise<CredentialLookup> {
    const unsealed = await this.#open(ref);
    if (!unsealed) return { kind: "missing" };
    const { generation, credential } = unsealed;
    const { tokens } = credential;
    const unchanged: CredentialLookup = { kind: "ready", generation, ...secretsToSend(credential), refreshed: false };
    if (!tokens || (generation !== rejected && !isDueForRefresh(credential))) return unchanged;

    const isUnusable = () => generation === rejected || Date.now() >= (tokens.expiresAt ?? 0);
    if (!tokens.refreshToken && !isUnusable()) return unchanged;
    const failure = await this.#refreshOnce(ref, generation, { ...credential, tokens });
    const newest = await this.#open(ref);
    if (!newest) return { kind: "missing" };
    if (failure && newest.generation === generation)
      return isUnusable() ? { kind: "failed", cause: failure } : unchanged;
    return { kind: "ready", generation: newest.generation, ...secretsToSend(newest.credential), refreshed: true };
  }

  /** Returns the client and scopes of the current tokens, which a new sign-in builds on. */
  async consent(ref: CredentialRef): Promise<Consent | null> {
    const tokens = (await this.#open(ref))?.credential.tokens;
    return tokens ? { client: tokens.client, scopes: tokens.scopes } : null;
  }

  /** Erases the credential at once, and then revokes its tokens if the provider supports that. */
  async erase(id: StoredCredentialId): Promise<void> {
    const entry = this.#store.current();
    const erased = this.#store.replace(id, null);
    await Promise.all([erased, entry && this.#revoke(id, entry)]);
  }

  override alarm(): Promise<void> {
    return this.#store.retry();
  }

  async #open(ref: CredentialRef): Promise<{ generation: number; credential: Credential } | null> {
    const entry = this.#store.current();
    const credential = entry && (await unsealCredential(this.env, ref, entry.sealed));
    // If the credential changed while it was being unsealed, its refresh token may be spent, so it is read again.
    if (entry?.generation !== this.#store.current()?.generation) return this.#open(ref);
    return entry && credential && { generation: entry.generation, credential };
  }

  #refreshOnce(ref: CredentialRef, generation: number, credential: SignedIn): Promise<Explanation | null> {
    const running =
      this.#refreshes.get(generation) ??
      this.#refresh(ref, generation, credential).finally(() => this.#refreshes.delete(generation));
    this.#refreshes.set(generation, running);
    return running;
  }

  /**
   * Replaces the tokens, or drops them if they cannot be refreshed. Returns the cause of a transient failure, or
   * null.
   */
  async #refresh(
    ref: CredentialRef,
    generation: number,
    { tokens, parameters }: SignedIn,
  ): Promise<Explanation | null> {
    const result = tokens.refreshToken ? await refreshTokens(this.env, tokens, tokens.refreshToken) : null;
    if (result && !result.tokens && !result.final) return result.cause;
    const entry =
      result?.tokens || parameters ? await this.#store.prepare(ref, { tokens: result?.tokens, parameters }) : null;
    const current = this.#store.current();
    if (current?.generation === generation) {
      // The tokens are safe in this object's storage, so no call waits for KV and D1.
      this.#store.replace(ref, entry).catch((error: unknown) => logFailure("New tokens have not reached D1", error));
    } else if (!current && result?.tokens) {
      await revokeTokens(this.env, result.tokens);
    }
    return null;
  }

  async #revoke(id: StoredCredentialId, { audience, sealed }: StoredCredential): Promise<void> {
    const credential = await unsealCredential(this.env, { ...id, audience }, sealed);
    if (credential?.tokens) await revokeTokens(this.env, credential.tokens);
  }
}
