"""An MCP server behind FastMCP's OAuth proxy, which holds one client of the upstream authorization server."""

import sys

import httpx2
from fastmcp import FastMCP
from fastmcp.server.auth import OAuthProxy
from fastmcp.server.auth.providers.introspection import IntrospectionTokenVerifier
from fastmcp.server.dependencies import get_access_token
from key_value.aio.stores.memory import MemoryStore

port, public_url, upstream = sys.argv[1:]

registration = {
    "redirect_uris": [f"{public_url}/auth/callback"],
    "scope": "profile",
    "token_endpoint_auth_method": "client_secret_basic",
}
client = httpx2.post(f"{upstream}/register", json=registration).raise_for_status().json()
client_id, client_secret = client["client_id"], client["client_secret"]

auth = OAuthProxy(
    base_url=public_url,
    upstream_authorization_endpoint=f"{upstream}/authorize",
    upstream_token_endpoint=f"{upstream}/token",
    upstream_revocation_endpoint=f"{upstream}/revoke",
    upstream_client_id=client_id,
    upstream_client_secret=client_secret,
    token_verifier=IntrospectionTokenVerifier(
        introspection_url=f"{upstream}/introspect",
        client_id=client_id,
        client_secret=client_secret,
        required_scopes=["profile"],
    ),
    client_storage=MemoryStore(),
)
server = FastMCP("interop", auth=auth)


@server.tool
def whoami() -> str:
    return get_access_token().claims["sub"]


server.run("http", host="127.0.0.1", port=int(port))
