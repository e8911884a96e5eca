import { createPrivateKey, type KeyObject } from "node:crypto";
import { invalidField } from "../../platform/errors.ts";

/** What a client signs its assertions with, for the method `private_key_jwt` (RFC 7523). */
export interface SigningKey {
  pem: string;
  algorithm: string;
  keyId?: string;
}

const LIFETIME_SECONDS = 300;

/** The JWS algorithms of each type of key or elliptic curve. The first is the default. */
const ALGORITHMS: Record<string, string[] | undefined> = {
  rsa: ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512"],
  prime256v1: ["ES256"],
  secp384r1: ["ES384"],
  secp521r1: ["ES512"],
  ed25519: ["EdDSA"],
};

const PEM = /-----BEGIN (?<label>(?:RSA |EC )?PRIVATE KEY)-----(?<body>[^-]*)-----END/;

/** Checks a private key as a user gave it, and chooses its algorithm unless they have. */
export function parseSigningKey(given: { privateKey: string; algorithm?: string; keyId?: string }): SigningKey {
  const { label, body = "" } = PEM.exec(given.privateKey)?.groups ?? {};
  // A key that was pasted from JSON or into one line has `\n` or spaces where its lines ended.
  const lines = body.replace(/\\[rn]|\s/g, "").replace(/.{1,64}/g, "$&\n");
  const pem = `-----BEGIN ${label}-----\n${lines}-----END ${label}-----\n`;
  const key = openKey(pem);
  const fitting = key && ALGORITHMS[key.asymmetricKeyDetails?.namedCurve ?? key.asymmetricKeyType ?? ""];
  if (!fitting) throw invalidField("credentials.privateKey", "private_key_unreadable");
  const algorithm = fitting.find((name) => !given.algorithm || name.toLowerCase() === given.algorithm.toLowerCase());
  if (algorithm) return { pem, algorithm, keyId: given.keyId };
  throw invalidField("credentials.algorithm", "algorithm_does_not_fit", { algorithms: fitting.join(", ") });
}

function openKey(pem: string): KeyObject | undefined {
  try {
    return createPrivateKey(pem);
  } catch {
    return undefined;
  }
}

/** Makes the JWT by which a client proves itself to the provider that `audience` names. */
export async function signAssertion(
  { pem, algorithm, keyId }: SigningKey,
  clientId: string,
  audience: string,
): Promise<string> {
  const now = Math.floor(Date.now() / 1000);
  const header = { alg: algorithm, typ: "JWT", kid: keyId };
  const claims = {
    iss: clientId,
    sub: clientId,
    aud: audience,
    jti: crypto.randomUUID(),
    iat: now,
    exp: now + LIFETIME_SECONDS,
  };
  const signed = [header, claims].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  const parameters = webCryptoParametersOf(algorithm);
  const pkcs8 = createPrivateKey(pem).export({ type: "pkcs8", format: "der" });
  const key = await crypto.subtle.importKey("pkcs8", pkcs8, parameters, false, ["sign"]);
  return `${signed}.${Buffer.from(await crypto.subtle.sign(parameters, key, Buffer.from(signed))).toString("base64url")}`;
}

/** Web Crypto does the signing, because the PSS signatures of workerd's `node:crypto` do not verify. */
function webCryptoParametersOf(algorithm: string) {
  if (algorithm === "EdDSA") return { name: "Ed25519" };
  const bits = Number(algorithm.slice(2));
  const hash = `SHA-${bits}`;
  if (algorithm.startsWith("RS")) return { name: "RSASSA-PKCS1-v1_5", hash };
  if (algorithm.startsWith("PS")) return { name: "RSA-PSS", hash, saltLength: bits / 8 };
  return { name: "ECDSA", hash, namedCurve: bits === 512 ? "P-521" : `P-${bits}` };
}
