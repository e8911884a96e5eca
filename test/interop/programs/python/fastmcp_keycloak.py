"""An MCP server that takes the tokens of a Keycloak realm, set up as FastMCP's manual says."""

import sys

from fastmcp import FastMCP
from fastmcp.server.auth.providers.keycloak import KeycloakAuthProvider
from fastmcp.server.dependencies import get_access_token

port, public_url, realm_url = sys.argv[1:]
server = FastMCP("interop", auth=KeycloakAuthProvider(realm_url=realm_url, base_url=public_url))


@server.tool
def whoami() -> str:
    return get_access_token().claims["sub"]


server.run("http", host="127.0.0.1", port=int(port))
