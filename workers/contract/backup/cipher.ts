type Bytes = Uint8Array<ArrayBuffer>;

/** Encrypts and authenticates messages with AES-256-GCM. A message opens only under the label that it was sealed with. */
export interface Cipher {
  seal(label: string, plain: Bytes): Promise<Bytes>;
  /** Returns null if the message was altered, or sealed with another key or label. */
  open(label: string, sealed: Bytes): Promise<Bytes | null>;
}

const IV_BYTES = 12;
const encoder = new TextEncoder();

/** Derives a cipher from `MADANG_SECRET` with HKDF-SHA-256. Each file and each session has its own `salt`. */
export async function deriveCipher(secret: string, use: "file" | "session", salt: string): Promise<Cipher> {
  const root = await crypto.subtle.importKey("raw", encoder.encode(secret), "HKDF", false, ["deriveKey"]);
  const key = await crypto.subtle.deriveKey(
    { name: "HKDF", hash: "SHA-256", salt: encoder.encode(salt), info: encoder.encode(`madang backup ${use}`) },
    root,
    { name: "AES-GCM", length: 256 },
    false,
    ["encrypt", "decrypt"],
  );
  const parametersOf = (label: string, iv: Bytes) => ({ name: "AES-GCM", iv, additionalData: encoder.encode(label) });
  return {
    async seal(label, plain) {
      const iv = crypto.getRandomValues(new Uint8Array(IV_BYTES));
      const encrypted = new Uint8Array(await crypto.subtle.encrypt(parametersOf(label, iv), key, plain));
      const sealed = new Uint8Array(IV_BYTES + encrypted.length);
      sealed.set(iv);
      sealed.set(encrypted, IV_BYTES);
      return sealed;
    },
    open: (label, sealed) =>
      crypto.subtle.decrypt(parametersOf(label, sealed.subarray(0, IV_BYTES)), key, sealed.subarray(IV_BYTES)).then(
        (plain) => new Uint8Array(plain),
        () => null,
      ),
  };
}

/** The label of a step's request or response, which ties the message to its place in the session. */
export function stepLabel(direction: "request" | "response", number: number, name: string): string {
  return `${direction} ${number} ${name}`;
}
