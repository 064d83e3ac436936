// Drives the server whose command is in the arguments, and prints what it saw as JSON.
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [root, command, ...args] = process.argv.slice(2);
const client = new Client({ name: "test", version: "0" }, { capabilities: { roots: {} } });
client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(root).href }] }));
await client.connect(new StdioClientTransport({ command, args, env: process.env }));

async function call(name, input) {
  const result = await client.callTool({ name, arguments: input });
  return { failed: result.isError, value: JSON.parse(result.content[0].text) };
}

console.log(
  JSON.stringify({
    server: client.getServerVersion().name,
    tools: (await client.listTools()).tools.map((tool) => tool.name),
    add: await call("cam_add", { summary: "Prices are in cents", body: "Rounding euros lost money." }),
    recall: await call("cam_recall", { query: "cents" }),
    ref: await call("cam_ref", { symbol: "rate", dir: "in" }),
    unknown: await call("cam_read", { virt_path: "nothing" }),
  }),
);
await client.close();
