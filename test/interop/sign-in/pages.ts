import { anonymousCaller, type Caller } from "../../support/caller.ts";
import { redirectOf } from "../../support/sign-in.ts";

export const ACCOUNT = { username: "kim", password: "a password for tests" };

/** Matches the name or the value of the button that makes each decision on a consent page. */
const BUTTONS = { approve: /^(approve|accept)$/, deny: /^(deny|cancel)$/ };
export type Decision = keyof typeof BUTTONS;

/**
 * Goes through a provider's pages as a new browser would, logging in and deciding on consent. Returns the first URL at
 * Madang's `origin` without loading it, and the number of consent pages on the way.
 */
export async function passProviderPages(start: URL, origin: string, decision: Decision) {
  const sites = new Map<string, Caller>();
  let [at, consents] = [start, 0];
  for (let hops = 0; at.origin !== origin; hops++) {
    if (hops === 20) throw new Error(`The provider's pages do not end: ${at}`);
    const site = sites.get(at.origin) ?? anonymousCaller({ url: at.origin }, {});
    sites.set(at.origin, site);
    let response = await site.fetch(at.href);
    if (response.ok) {
      const { action, body, isConsent } = fillInForm(await response.text(), decision);
      if (isConsent) consents++;
      response = await site.fetch(new URL(action, at).href, { method: "POST", headers: { origin: at.origin }, body });
    }
    at = await redirectOf(response);
  }
  return { callback: at, consents };
}

function fillInForm(html: string, decision: Decision) {
  const [form] = attributesOf(html, "form");
  if (!form) throw new Error(`The provider's page has no form:\n${html}`);
  const controls = attributesOf(html, "(?:input|button)").filter(({ name }) => name);
  const button = controls.find(({ name, value }) => BUTTONS[decision].test(name) || BUTTONS[decision].test(value));
  const sent = controls.filter((control) => control === button || control.type === "hidden" || control.name in ACCOUNT);
  const body = new URLSearchParams(sent.map(({ name, value = "" }) => [name, ACCOUNT[name] ?? value]));
  return { action: form.action, body, isConsent: button !== undefined };
}

function attributesOf(html: string, tag: string) {
  return [...html.matchAll(new RegExp(`<${tag}\\s[^>]*>`, "g"))].map(([element]) => {
    const pairs = [...element.matchAll(/([\w-]+)="([^"]*)"/g)];
    return Object.fromEntries(pairs.map(([, name, value]) => [name, value.replaceAll("&amp;", "&")]));
  });
}
