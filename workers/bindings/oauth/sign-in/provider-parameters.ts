const GOOGLE_HOST = "accounts.google.com";
const ENTRA_HOST =
  /^login\.(microsoftonline\.(com|us)|windows\.net|(partner\.microsoftonline|chinacloudapi)\.cn)$|\.ciamlogin\.com$/;

/** The parameters of an authorization request without which this provider would issue no refresh token. */
export function offlineParameters({ hostname }: URL, scopes: string[]): Record<string, string> {
  // Google has no offline_access scope, and issues a refresh token only when it has just shown its consent page.
  if (hostname === GOOGLE_HOST) return { access_type: "offline", prompt: "consent" };
  // OpenID Connect ignores offline_access without prompt=consent. Entra needs no prompt, and with one it turns away
  // every user for whom an admin has consented.
  return scopes.includes("offline_access") && !ENTRA_HOST.test(hostname) ? { prompt: "consent" } : {};
}

/** Whether an authorization response objects to `prompt=consent`. A user's own refusal does not. */
export function refusesConsentPrompt(response: URLSearchParams): boolean {
  const [error, description] = [response.get("error"), response.get("error_description") ?? ""];
  if (error === "consent_required" || error === "admin_consent_required") return true;
  if (error === "invalid_request" && /\bprompt\b/i.test(description)) return true;
  return error !== null && /AADSTS9009[45]\b|\badmin\w* (consent|approval)/i.test(description);
}
