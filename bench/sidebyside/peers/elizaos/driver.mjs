// Starts ElizaOS's server as its command line would, but without the update check, which has no switch.
import { bootstrapPlugin } from "@elizaos/plugin-bootstrap";
import { openaiPlugin } from "@elizaos/plugin-openai";
import { AgentServer } from "@elizaos/server";

const { AGENTS, PERSONA, SERVER_PORT } = process.env;
const agents = Array.from({ length: Number(AGENTS) }, (_, n) => ({
  character: { name: `Luna${n || ""}`, bio: [PERSONA] },
  plugins: [bootstrapPlugin, openaiPlugin],
}));
await new AgentServer().start({ port: Number(SERVER_PORT), agents });
console.log("All agents have started.");
