import type { SignInProvider } from "../../contract/accounts.ts";
import type { Settings } from "../../contract/settings.ts";

export interface SignInProviderConfig {
  id: SignInProvider;
  name: string;
  clientId: string;
  clientSecret: string | undefined;
}

/** The sign-in providers that the operator has set up. */
export function configuredProviders(settings: Settings): SignInProviderConfig[] {
  const all = [
    ["github", "GitHub", settings.GITHUB_CLIENT_ID, settings.GITHUB_CLIENT_SECRET],
    ["google", "Google", settings.GOOGLE_CLIENT_ID, settings.GOOGLE_CLIENT_SECRET],
    ["kakao", "Kakao", settings.KAKAO_CLIENT_ID, settings.KAKAO_CLIENT_SECRET],
    ["oidc", settings.OIDC_NAME, settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET],
  ] as const;
  return all.flatMap(([id, name, clientId, clientSecret]) => (clientId ? { id, name, clientId, clientSecret } : []));
}
