import { APP_SANDBOX, allowedSources } from "../../contract/protocol/app-rules.ts";
import type { AppCsp } from "../../contract/protocol/apps.ts";

/**
 * The Content-Security-Policy of an app's page. The page comes from Madang's own origin, so `sandbox` is what keeps it
 * from the cookie and the API, also when it is opened outside a frame. `'self'` would mean Madang, and is never a source
 * of what the app loads.
 */
export function appPolicy(csp: AppCsp): string {
  const { connectDomains, resourceDomains, frameDomains, baseUriDomains } = allowedSources(csp);
  const resources = ["data:", "blob:", ...resourceDomains];
  const directives = {
    "default-src": [],
    "script-src": ["'unsafe-inline'", "'unsafe-eval'", ...resources],
    "style-src": ["'unsafe-inline'", ...resources],
    "img-src": resources,
    "font-src": resources,
    "media-src": resources,
    "worker-src": resources,
    "connect-src": connectDomains,
    "frame-src": frameDomains,
    "base-uri": baseUriDomains,
    "form-action": [],
    "frame-ancestors": ["'self'"],
  };
  const lines = Object.entries(directives).map(([name, sources]) => `${name} ${sources.join(" ") || "'none'"}`);
  return [`sandbox ${APP_SANDBOX}`, ...lines].join("; ");
}
