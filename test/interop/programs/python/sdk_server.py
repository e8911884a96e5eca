"""The server of servers/behaviour.ts on the official Python SDK."""

import asyncio
import sys
from typing import Annotated

from mcp.server.mcpserver import Context, Elicit, ElicitationResult, MCPServer, Resolve, Sample
from mcp.server.mcpserver.exceptions import ToolError
from mcp.shared.exceptions import MCPError
from mcp_types import CreateMessageResult, SamplingMessage, TextContent
from pydantic import BaseModel

QUESTION = [SamplingMessage(role="user", content=TextContent(type="text", text="Name a colour."))]

server = MCPServer("interop")


class Division(BaseModel):
    quotient: float


class Person(BaseModel):
    name: str


def greeting(answer: ElicitationResult[Person]) -> str:
    return f"Hello, {answer.data.name}." if answer.action == "accept" else "Nobody to greet."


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
    raise MCPError(-32602, "The server refuses this call.")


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


def ask_name() -> Elicit[Person]:
    return Elicit("What is your name?", Person)


@server.tool()
def greet(answer: Annotated[ElicitationResult[Person], Resolve(ask_name)]) -> str:
    return greeting(answer)


@server.tool()
async def greet_mid_call(ctx: Context) -> str:
    return greeting(await ctx.elicit("What is your name?", Person))


@server.prompt()
def introduce(who: str) -> str:
    return f"Introduce {who}."


@server.resource("note://welcome", mime_type="text/plain")
def welcome() -> str:
    return "어서 오세요"


@server.resource("note://bytes", mime_type="application/octet-stream")
def raw_bytes() -> bytes:
    return bytes([0, 255, 1])


@server.resource("note://people/{name}")
def person(name: str) -> str:
    return f"About {name}"


@server.tool()
async def report(ctx: Context) -> str:
    await ctx.debug("Looking")
    await ctx.warning("Nearly full")
    return "Reported."


def ask_colour() -> Sample:
    return Sample(QUESTION, max_tokens=20)


@server.tool()
def ask_model(answer: Annotated[CreateMessageResult, Resolve(ask_colour)]) -> str:
    return f"The model said: {answer.content.text}"


mode = sys.argv[1]
if mode == "stdio":
    server.run()
else:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[2]), stateless_http=mode == "stateless")
