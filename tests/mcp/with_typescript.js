// Calls `stet mcp` through the official TypeScript client. See `client`, beside this file.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function main(words) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: "stet", args: ["mcp"], env: process.env }));
  const { tools } = await client.listTools();
  if (!words.length) console.log(tools.map((tool) => tool.name).sort().join(" "));
  while (words.length) {
    const said = await client.callTool({ name: words.shift(), arguments: JSON.parse(words.shift()) }).then(
      (result) => (result.isError ? { refused: result.content[0].text } : result.structuredContent),
      (error) => ({ error: error.code }),
    );
    console.log(JSON.stringify(said));
  }
  await client.close();
}

main(process.argv.slice(2));
