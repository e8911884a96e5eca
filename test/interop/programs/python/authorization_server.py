"""An MCP server that is its own authorization server, on either major version of the official Python SDK.

The SDK serves the metadata, registration, authorization, token and revocation endpoints. This file supplies what the
SDK leaves to its user: storage and a consent page. It also has an introspection endpoint, for FastMCP's proxy.
"""

import sys
import time
from secrets import token_urlsafe

import uvicorn
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import AccessToken, AuthorizationCode, RefreshToken, construct_redirect_uri
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.shared.auth import OAuthToken
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse

try:
    from mcp.server.mcpserver import MCPServer
except ImportError:
    from mcp.server.fastmcp import FastMCP as MCPServer

port, public_url = sys.argv[1:]
clients, pending, codes, access_tokens, refresh_tokens = {}, {}, {}, {}, {}


def issue_tokens(grant):
    access, refresh = token_urlsafe(), token_urlsafe()
    granted = grant.model_dump(include={"client_id", "scopes", "resource", "subject"})
    access_tokens[access] = AccessToken(token=access, **granted)
    refresh_tokens[refresh] = RefreshToken(token=refresh, **granted)
    return OAuthToken(access_token=access, refresh_token=refresh, expires_in=3600, scope=" ".join(grant.scopes))


class Provider:
    async def get_client(self, client_id):
        return clients.get(client_id)

    async def register_client(self, client_info):
        clients[client_info.client_id] = client_info

    async def authorize(self, client, params):
        request_id = token_urlsafe()
        pending[request_id] = client, params
        return f"{public_url}/consent/{request_id}"

    async def load_authorization_code(self, client, authorization_code):
        return codes.get(authorization_code)

    async def exchange_authorization_code(self, client, authorization_code):
        return issue_tokens(codes.pop(authorization_code.code))

    async def load_refresh_token(self, client, refresh_token):
        return refresh_tokens.get(refresh_token)

    async def exchange_refresh_token(self, client, refresh_token, scopes):
        return issue_tokens(refresh_tokens.pop(refresh_token.token))

    async def load_access_token(self, token):
        return access_tokens.get(token)

    async def revoke_token(self, token):
        access_tokens.pop(token.token, None)
        refresh_tokens.pop(token.token, None)


server = MCPServer(
    "interop",
    auth_server_provider=Provider(),
    auth=AuthSettings(
        issuer_url=public_url,
        resource_server_url=f"{public_url}/mcp",
        validate_token_resource=True,
        required_scopes=["profile"],
        client_registration_options=ClientRegistrationOptions(enabled=True, valid_scopes=["profile"]),
        revocation_options=RevocationOptions(enabled=True),
    ),
)


@server.custom_route("/consent/{request_id}", methods=["GET", "POST"])
async def consent(request):
    if request.method == "GET":
        return HTMLResponse(
            '<form method="post" action=""><input name="username">'
            '<button name="action" value="approve">Allow</button><button name="action" value="deny">Deny</button></form>'
        )
    client, params = pending.pop(request.path_params["request_id"])
    form = await request.form()
    outcome = {"error": "access_denied"}
    if form["action"] == "approve":
        code = token_urlsafe()
        codes[code] = AuthorizationCode(
            code=code,
            client_id=client.client_id,
            subject=form["username"],
            expires_at=time.time() + 300,
            **params.model_dump(exclude={"state"}),
        )
        outcome = {"code": code}
    return RedirectResponse(construct_redirect_uri(str(params.redirect_uri), state=params.state, **outcome), 302)


@server.custom_route("/introspect", methods=["POST"])
async def introspect(request):
    token = access_tokens.get((await request.form())["token"])
    if not token:
        return JSONResponse({"active": False})
    scope = " ".join(token.scopes)
    return JSONResponse({"active": True, "client_id": token.client_id, "scope": scope, "sub": token.subject})


@server.tool()
def whoami() -> str:
    return get_access_token().subject


uvicorn.run(server.streamable_http_app(), host="127.0.0.1", port=int(port))
