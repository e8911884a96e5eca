import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, vi } from "vitest";
import { copyMavenDependencies, installOnce, installPython, runInstaller } from "../install.ts";
import { startListening } from "../start.ts";
import { describeSignIns } from "./behaviour.ts";
import { ACCOUNT } from "./pages.ts";
import { startBehindProxy, startRecordingProxy } from "./recording-proxy.ts";

const JAVA = { JAVA_OPTS_APPEND: "-XX:TieredStopAtLevel=1" };
const ADMIN = { username: "admin", password: randomUUID() };

const home = await installOnce("keycloak", "keycloak/*", async (folder) => {
  const archive = join(folder, "keycloak-quarkus-dist.tar.gz");
  await copyMavenDependencies("keycloak", folder);
  await runInstaller(["tar", "-xzf", archive, "--strip-components=1"], folder);
  rmSync(archive);
  await runInstaller([join(folder, "bin/kc.sh"), "build", "--db=dev-mem"], folder, JAVA);
});
const resourceCommand = await installPython("fastmcp", "fastmcp_keycloak.py");

const provider = await startRecordingProxy();
// With a local cache, Keycloak does not look for a cluster.
const options = ["--optimized", "--cache=local", "--http-enabled=true", "--http-host=127.0.0.1"];
const keycloak = await startListening(
  [join(home, "bin/kc.sh"), "start", ...options, `--http-port=${provider.port}`, `--hostname=${provider.url}`],
  provider.port,
  { ...JAVA, KC_BOOTSTRAP_ADMIN_USERNAME: ADMIN.username, KC_BOOTSTRAP_ADMIN_PASSWORD: ADMIN.password },
);
afterAll(() => Promise.all([keycloak.kill(), provider.close()]));

/** Sends a request to the admin API, with a new token, since one lasts only a minute. */
async function administer(method: string, path: string, body?: object) {
  const login = await fetch(`${keycloak.url}/realms/master/protocol/openid-connect/token`, {
    method: "POST",
    body: new URLSearchParams({ grant_type: "password", client_id: "admin-cli", ...ADMIN }),
  });
  const response = await fetch(`${keycloak.url}/admin/realms${path}`, {
    method,
    headers: { authorization: `Bearer ${(await login.json()).access_token}`, "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${await response.text()}`);
  return response;
}

// Keycloak listens while it is still filling its database.
await vi.waitFor(() => administer("GET", ""), { timeout: 600_000, interval: 1000 });

const user = {
  id: randomUUID(),
  username: ACCOUNT.username,
  credentials: [{ type: "password", value: ACCOUNT.password }],
  enabled: true,
  email: "kim@example.com",
  firstName: "Kim",
  lastName: "Tester",
  realmRoles: ["default-roles-mcp"],
};
await administer("POST", "", { realm: "mcp", enabled: true, users: [user] });

// A new realm lets no host register a client. Its other registration policies stay as they are.
const components = await (await administer("GET", "/mcp/components")).json();
const trustedHosts = components.find(({ providerId }) => providerId === "trusted-hosts");
trustedHosts.config["trusted-hosts"] = ["127.0.0.1"];
await administer("PUT", `/mcp/components/${trustedHosts.id}`, trustedHosts);

async function createClient(redirectUri: string) {
  const [clientId, secret] = [randomUUID(), randomUUID()];
  await administer("POST", "/mcp/clients", { clientId, secret, redirectUris: [redirectUri], consentRequired: true });
  return { clientId, clientSecret: secret };
}

const realmUrl = `${provider.url}/realms/mcp`;
const realm = {
  provider,
  resource: await startBehindProxy(resourceCommand, realmUrl),
  metadataUrl: `${realmUrl}/.well-known/openid-configuration`,
  subject: user.id,
};

describeSignIns([
  { ...realm, title: "Keycloak, with dynamic registration" },
  { ...realm, title: "Keycloak, with the owner's client", createClient },
]);
