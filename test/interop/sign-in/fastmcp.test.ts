import { installPython } from "../install.ts";
import { describeSignIns } from "./behaviour.ts";
import { ACCOUNT } from "./pages.ts";
import { startBehindProxy } from "./recording-proxy.ts";

const upstream = await startBehindProxy(await installPython("fastmcp", "authorization_server.py"));
const proxy = await startBehindProxy(await installPython("fastmcp", "fastmcp_oauth_proxy.py"), upstream.url);

describeSignIns([
  {
    title: "FastMCP's OAuth proxy",
    resource: proxy,
    provider: proxy,
    metadataUrl: `${proxy.url}/.well-known/oauth-authorization-server`,
    subject: ACCOUNT.username,
  },
]);
