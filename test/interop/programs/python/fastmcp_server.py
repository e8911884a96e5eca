"""The tools of servers/behaviour.ts on FastMCP."""

import asyncio
import sys

from fastmcp import Context, FastMCP
from fastmcp.exceptions import ToolError
from mcp.shared.exceptions import MCPError
from mcp_types import ElicitRequest, ElicitRequestFormParams, InputRequiredResult
from pydantic import BaseModel

server = FastMCP("interop")


class Division(BaseModel):
    quotient: float


class Person(BaseModel):
    name: str


@server.tool
def echo(text: str) -> str:
    return text


@server.tool
def divide(a: float, b: float) -> Division:
    if b == 0:
        raise ToolError("Cannot divide by zero.")
    return Division(quotient=a / b)


@server.tool
def refuse() -> str:
    raise MCPError(-32602, "The server refuses this call.")


@server.tool
async def count(ctx: Context) -> str:
    for step in (1, 2, 3):
        await ctx.report_progress(step, 3, f"Step {step}")
    return "Counted."


@server.tool
async def wait() -> None:
    print("wait began", file=sys.stderr)
    try:
        await asyncio.Event().wait()
    except asyncio.CancelledError:
        print("wait was cancelled", file=sys.stderr)
        raise


@server.tool
async def greet(ctx: Context) -> str | InputRequiredResult:
    if ctx.request_context.protocol_version < "2026-07-28":
        return await greet_mid_call(ctx)
    if not ctx.input_responses:
        form = ElicitRequestFormParams(message="What is your name?", requested_schema=Person.model_json_schema())
        return InputRequiredResult(input_requests={"person": ElicitRequest(params=form)})
    answer = ctx.input_responses["person"]
    return f"Hello, {answer.content['name']}." if answer.action == "accept" else "Nobody to greet."


@server.tool
async def greet_mid_call(ctx: Context) -> str:
    answer = await ctx.elicit("What is your name?", Person)
    return f"Hello, {answer.data.name}." if answer.action == "accept" else "Nobody to greet."


mode = sys.argv[1]
if mode == "stdio":
    server.run()
else:
    server.run("http", host="127.0.0.1", port=int(sys.argv[2]), stateless_http=mode == "stateless")
