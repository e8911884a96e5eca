import { installPython } from "../install.ts";
import { describeSignIns } from "./behaviour.ts";
import { ACCOUNT } from "./pages.ts";
import { startBehindProxy } from "./recording-proxy.ts";

async function startCase(title: string, requirements: string) {
  const proxy = await startBehindProxy(await installPython(requirements, "authorization_server.py"));
  const metadataUrl = `${proxy.url}/.well-known/oauth-authorization-server`;
  return { title, resource: proxy, provider: proxy, metadataUrl, subject: ACCOUNT.username };
}

describeSignIns([
  await startCase("the Python SDK's authorization server", "sdk"),
  await startCase("the same in version 1, which wants client_id in the body even with Basic", "sdk-v1"),
]);
