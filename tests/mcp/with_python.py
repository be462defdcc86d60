"""Calls `stet mcp` through the official Python client. See `client`, beside this file."""

import asyncio
import json
import os
import sys

from mcp import Client, MCPError, StdioServerParameters  # type: ignore


async def main(words: list[str]) -> None:
    server = StdioServerParameters(command="stet", args=["mcp"], env=dict(os.environ))
    async with Client(server) as client:
        tools = (await client.list_tools()).tools
        if not words:
            print(" ".join(sorted(tool.name for tool in tools)))
        for name, arguments in zip(words[::2], words[1::2], strict=True):
            try:
                result = await client.call_tool(name, json.loads(arguments))
            except MCPError as error:
                print(json.dumps({"error": error.code}))
                continue
            refusal = {"refused": result.content[0].text}
            print(json.dumps(refusal if result.is_error else result.structured_content))


asyncio.run(main(sys.argv[1:]))
