import type { Settings } from "../../contract/settings.ts";
import { decodeBase64, encodeBase64Url, sha256 } from "../bytes.ts";

type Secrets = Pick<Settings, "MADANG_SECRET" | "MADANG_PREVIOUS_SECRETS">;

interface SealingKey {
  id: string;
  key: CryptoKey;
}

const encoder = new TextEncoder();
const keyCache = new Map<string, SealingKey>();

async function sealingKey(secret: string): Promise<SealingKey> {
  const cached = keyCache.get(secret);
  if (cached) return cached;
  const root = await crypto.subtle.importKey("raw", encoder.encode(secret), "HKDF", false, ["deriveKey"]);
  const key = await crypto.subtle.deriveKey(
    { name: "HKDF", hash: "SHA-256", salt: new Uint8Array(), info: encoder.encode("madang sealing") },
    root,
    { name: "AES-GCM", length: 256 },
    false,
    ["encrypt", "decrypt"],
  );
  const derived = { id: (await sha256(`madang key id ${secret}`)).slice(0, 8), key };
  keyCache.set(secret, derived);
  return derived;
}

function cipherParams(iv: Uint8Array<ArrayBuffer>, context: string[]) {
  return { name: "AES-GCM", iv, additionalData: encoder.encode(JSON.stringify(context)) };
}

/**
 * Encrypts `text` as `<key id>.<iv>.<ciphertext>`. `context` names the value's purpose and owners, and is authenticated
 * with it: the value can be unsealed only with the same context.
 */
export async function seal(secrets: Secrets, context: string[], text: string): Promise<string> {
  const { id, key } = await sealingKey(secrets.MADANG_SECRET);
  const iv = crypto.getRandomValues(new Uint8Array(12));
  const sealed = await crypto.subtle.encrypt(cipherParams(iv, context), key, encoder.encode(text));
  return [id, encodeBase64Url(iv), encodeBase64Url(new Uint8Array(sealed))].join(".");
}

/** Decrypts a sealed value. Returns null if the context differs, the value was altered or its secret is gone. */
export async function unseal(secrets: Secrets, context: string[], sealed: string): Promise<string | null> {
  const [keyId, iv = "", ciphertext = ""] = sealed.split(".");
  const previous = secrets.MADANG_PREVIOUS_SECRETS?.split(",").flatMap((secret) => secret.trim() || []) ?? [];
  for (const secret of [secrets.MADANG_SECRET, ...previous]) {
    const { id, key } = await sealingKey(secret);
    if (id !== keyId) continue;
    return crypto.subtle.decrypt(cipherParams(decodeBase64(iv), context), key, decodeBase64(ciphertext)).then(
      (opened) => new TextDecoder().decode(opened),
      () => null,
    );
  }
  return null;
}
