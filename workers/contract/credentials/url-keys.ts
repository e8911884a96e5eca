// This file finds the keys in a server's URL. The web app imports it at run time, so it must not load zod.

import { KEY_NAME } from "../limits.ts";
import type { Auth, KeyField } from "./auth.ts";
import { keyFieldsOf } from "./keys.ts";

/** What is shown in the place of a secret. */
export const MASK = "[masked]";

const SECRET_NAME = /(key|token|secret|passw(or)?d|passphrase|pwd|auth|authorization|bearer|credentials?|signature)$/i;
/** These names hold a key on some servers, and a short option such as a country's code on others. */
const AMBIGUOUS_NAME = /^(auth|sig|jwt|pat|code|pass)$/i;
/** These names end as those of secrets do, but usually hold an option. */
const OPTION_NAME = /^((sort|order|group|partition|primary|cache|project|space|issue|hot)key|(page|max)token|o?auth)$/i;
const OPTION_VALUE =
  /^(true|false|yes|no|on|off|0|1|none|(en|dis)abled?|auto|optional|required|oauth2?|bearer|basic|header|query)$/i;
/** Under the name `auth`, these words say how to sign in. Under another name they may be a weak password. */
const AUTH_MODE =
  /^(anonymous|default|external|internal|interactive|password|(api|access|bearer)[-_]?(key|token)|client[-_]credentials)$/i;
/** A segment of the path that says outright that the next is a key, as `api-key` does and `turkey` does not. */
const KEY_SEGMENT = /(^|[-_])(api|access|auth)?(key|token|secret|password)s?$/i;
/** A segment that is made of words, versions and dates, as the name of a route is. */
const ROUTE_SEGMENT = /^(([a-z]{1,14}\d?|v\d+(alpha|beta)\d?|\d{4}-\d\d-\d\d)([-_.]|$))+$/;
/** What follows one of these names is an id, however random it looks. A tool's arguments and results may need it. */
const ID_NAME =
  /^(project|workspace|tenant|org|organi[sz]ation|account|team|space|database|site|store|profile|version|commit)s?(id|ref|uuid)?$/i;
const KNOWN_KEY = /^(sk|pk|rk|fc|tvly|ghp|gho|github_pat|glpat|xox[a-z])[-_](?=.*\d)[\w-]{16,}$|^eyJ[\w.=-]{20,}$/;
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;

/** One `name=value` of a query, or one segment of a path. */
export interface UrlPart {
  /** A segment has no name, and neither has a piece of the query without `=`. */
  name: string;
  value: string;
  /** The value as it stands in the URL, before decoding. */
  written: string;
}

export interface UrlKey extends UrlPart {
  /** Whether this is a segment of the path that only looks random, and so may as well be an id. */
  isGuess: boolean;
}

/** A server's URL, with its auth settings where they are known. */
export interface ServerAddress {
  url: string;
  auth?: Auth;
}

export function isSecretName(name: string): boolean {
  const letters = lettersOf(name);
  return SECRET_NAME.test(letters) && !OPTION_NAME.test(letters);
}

/** Whether a value is a plain word for an option, such as `disabled`, which nobody has as a secret. */
export function isOptionValue(value: string): boolean {
  return OPTION_VALUE.test(value);
}

/** Whether a query parameter holds a key, to judge by its name or by its value. */
export function isKeyParameter({ name, value }: UrlPart): boolean {
  if (value === "" || isOptionValue(value) || (/^auth$/i.test(name) && AUTH_MODE.test(value))) return false;
  if (value === MASK || KNOWN_KEY.test(value) || isSecretName(name)) return true;
  // Decoding has turned each + of a key in base64 into a space.
  const isRandom = looksRandom(value.replaceAll(" ", "+")) && !ID_NAME.test(lettersOf(name));
  return isRandom || (AMBIGUOUS_NAME.test(name) && (value.length >= 8 || /^(?=.*\d).{5}/.test(value)));
}

export function parametersOf(url: string): UrlPart[] {
  return splitUrl(url).pieces.map(parseParameter);
}

/** Removes the query parameters that `isRemoved` picks. The rest of the URL stays as it was written. */
export function removeParameters(url: string, isRemoved: (parameter: UrlPart) => boolean): string {
  const { base, pieces } = splitUrl(url);
  const kept = pieces.filter((piece) => !isRemoved(parseParameter(piece)));
  return kept.length === pieces.length ? url : joinUrl(base, kept);
}

/** Adds each of the parameters whose name the URL lacks. `write` gives a value as it is to stand in the URL. */
export function addParameters(url: string, names: string[], write: (name: string) => string): string {
  const present = parametersOf(url).map(({ name }) => name);
  const added = names.filter((name) => !present.includes(name)).map((name) => `${encodeValue(name)}=${write(name)}`);
  const { base, pieces } = splitUrl(url);
  return added.length > 0 ? joinUrl(base, [...pieces, ...added]) : url;
}

/** Encodes a text for a URL's query, as a form does. */
export function encodeValue(value: string): string {
  return String(new URLSearchParams({ "": value })).slice(1);
}

export function findUrlKeys(address: ServerAddress): UrlKey[] {
  const found: UrlKey[] = [];
  replaceUrlKeys(address, (key) => {
    found.push(key);
    return key.written;
  });
  return found;
}

/**
 * Lists the query parameters that hold a key and can become a credential. A credential has one value for each name, so
 * a key without a name, or two under one name, cannot.
 */
export function movableKeys(url: string, isKey: (parameter: UrlPart) => boolean = isKeyParameter): UrlPart[] {
  const byName = Map.groupBy(parametersOf(url), ({ name }) => name.toLowerCase());
  return [...byName.values()].flatMap(([first, ...repeats]) => {
    const isSingle = repeats.every(({ name, value }) => name === first?.name && value === first.value);
    return first && isSingle && KEY_NAME.test(first.name) && isKey(first) ? first : [];
  });
}

export function maskUrl(address: ServerAddress): string {
  return replaceUrlKeys(address, () => MASK);
}

/**
 * Writes a server's URL for another client, with a placeholder for each key that is in it or that each user adds to it.
 * The name of each variable is a single word.
 */
export function toUrlTemplate(
  address: ServerAddress,
  placeholderOf: (variable: string) => string,
): { url: string; variables: KeyField[] } {
  const variables: KeyField[] = [];
  function addVariable(field: KeyField): string {
    let name = field.name.replace(/\W/g, "_") || "key";
    while (variables.some((variable) => variable.name.toLowerCase() === name.toLowerCase())) name += "_";
    variables.push({ ...field, name });
    return placeholderOf(name);
  }
  const declared = new Map(keyFieldsOf(address.auth).parameters.map((field) => [field.name, field]));
  const url = addParameters(
    replaceUrlKeys(address, ({ name }) => addVariable({ name, description: "" })),
    [...declared.keys()],
    (name) => addVariable({ name, description: "", ...declared.get(name) }),
  );
  return { url, variables };
}

function replaceUrlKeys({ url, auth }: ServerAddress, replace: (key: UrlKey) => string): string {
  const { base, pieces } = splitUrl(url);
  const [, origin = base, path = ""] = /^(https?:\/\/[^/]*)(.*)$/s.exec(base) ?? [];
  const segments = path.split("/").map((written, index, all) => {
    const [value, previous] = [decodeValue(written.replaceAll("+", "%2B")), all[index - 1] ?? ""];
    const isKey = value === MASK || KNOWN_KEY.test(value) || isNamedAsKey(value, previous);
    // A server with a sign-in does not know its users by the path, so a random segment there is an id.
    const isGuess = !isKey && looksRandom(value) && !ID_NAME.test(lettersOf(previous)) && auth?.type !== "oauth";
    return isKey || isGuess ? replace({ name: "", value, written, isGuess }) : written;
  });
  const query = pieces.map((piece) => {
    const parameter = parseParameter(piece);
    if (!isKeyParameter(parameter)) return piece;
    return piece.slice(0, -parameter.written.length) + replace({ ...parameter, isGuess: false });
  });
  return joinUrl(origin + segments.join("/"), query);
}

/** Whether a segment of the path is a key, to judge by the segment before it. */
function isNamedAsKey(value: string, previous: string): boolean {
  if (looksRandom(value) && isSecretName(previous)) return true;
  return KEY_SEGMENT.test(previous) && value.length >= 6 && !ROUTE_SEGMENT.test(value);
}

/** Whether a text is long, and has a UUID or a long run in which digits and letters mix as they do not in words. */
function looksRandom(text: string): boolean {
  if (!/^[\w+/=-]{20,}$/.test(text)) return false;
  const isMixed = (run: string): boolean =>
    (/[a-z]/i.test(run) && /\d.*\d.*\d/.test(run)) || [/\d/, /[a-z]/, /[A-Z]/].every((kind) => kind.test(run));
  return UUID.test(text) || (text.match(/[a-z\d]{12,}/gi) ?? []).some(isMixed);
}

function lettersOf(name: string): string {
  return name.replace(/[^a-z]/gi, "");
}

/** The text is split by hand, since it may not be a valid URL, and `URL` would encode the whole query anew. */
function splitUrl(url: string): { base: string; pieces: string[] } {
  const [base = "", query] = url.split(/\?(.*)/s);
  return { base, pieces: query?.split("&") ?? [] };
}

function joinUrl(base: string, pieces: string[]): string {
  return pieces.length > 0 ? `${base}?${pieces.join("&")}` : base;
}

function parseParameter(piece: string): UrlPart {
  // An = that only pads a value in base64 does not follow a name.
  const nameless = { name: "", value: decodeValue(piece), written: piece };
  if (/^[^=]+=$/.test(piece) && isKeyParameter(nameless)) return nameless;
  const [, name = "", written = piece] = /^([^=]{0,100})=(?!=$)(.*)$/s.exec(piece) ?? [];
  return { name: decodeValue(name), value: decodeValue(written), written };
}

function decodeValue(written: string): string {
  return new URLSearchParams(`=${written.replaceAll("&", "%26")}`).get("") ?? "";
}
