"""The client of clients/sdks.ts on the official Python SDK."""

import json
import os
import sys

import anyio
import httpx2
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client

url, revision, calls = sys.argv[1:]
token = os.environ.get("MADANG_TOKEN")


async def main():
    credentials = {"headers": {"authorization": f"Bearer {token}"}} if token else {"auth": BrowserAuth("Python SDK")}
    mode = "auto" if revision == "2026-07-28" else "legacy"
    async with (
        httpx2.AsyncClient(timeout=120, **credentials) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        tools = [tool.name for tool in (await client.list_tools()).tools]
        results = [await client.call_tool(call["name"], call["arguments"]) for call in json.loads(calls)]
        dumped = [result.model_dump(mode="json", by_alias=True) for result in results]
        print(json.dumps({"revision": client.protocol_version, "tools": tools, "results": dumped}))


anyio.run(main)
