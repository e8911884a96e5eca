"""The tools of servers/behaviour.ts on version 1 of the official Python SDK."""

import asyncio
import sys

from mcp import ErrorData, McpError
from mcp.server.fastmcp import Context, FastMCP
from mcp.server.fastmcp.exceptions import ToolError
from pydantic import BaseModel

server = FastMCP("interop", host="127.0.0.1")


class Division(BaseModel):
    quotient: float


class Person(BaseModel):
    name: str


@server.tool()
def echo(text: str) -> str:
    return text


@server.tool()
def divide(a: float, b: float) -> Division:
    if b == 0:
        raise ToolError("Cannot divide by zero.")
    return Division(quotient=a / b)


@server.tool()
def refuse() -> str:
    raise McpError(ErrorData(code=-32602, message="The server refuses this call."))


@server.tool()
async def count(ctx: Context) -> str:
    for step in (1, 2, 3):
        await ctx.report_progress(step, 3, f"Step {step}")
    return "Counted."


@server.tool()
async def wait() -> None:
    print("wait began", file=sys.stderr)
    try:
        await asyncio.Event().wait()
    except asyncio.CancelledError:
        print("wait was cancelled", file=sys.stderr)
        raise


@server.tool()
async def greet(ctx: Context) -> str:
    answer = await ctx.elicit("What is your name?", Person)
    return f"Hello, {answer.data.name}." if answer.action == "accept" else "Nobody to greet."


mode = sys.argv[1]
if mode == "stdio":
    server.run()
else:
    server.settings.port = int(sys.argv[2])
    server.settings.stateless_http = mode == "stateless"
    server.run("streamable-http")
