// A chat host with MCP tools, as the docs of `agents` and `@cloudflare/ai-chat` build one. It has no sign-in.
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { AIChatAgent } from "@cloudflare/ai-chat";
import { routeAgentRequest } from "agents";
import { convertToModelMessages, isStepCount, streamText } from "ai";

/** An instance is named `<era>.<anything>`. The era picks the MCP servers that it connects to. */
export class Chat extends AIChatAgent {
  waitForMcpConnections = true;

  async onStart() {
    // An agent that wakes restores its connections by itself.
    if (Object.keys(this.getMcpServers().servers).length > 0) return;
    const [era] = this.name.split(".");
    await Promise.all(this.env.SERVERS[era].map(({ slug, url }) => this.addMcpServer(slug, url)));
  }

  async onChatMessage(_onFinish, { abortSignal }) {
    const provider = createOpenAICompatible({ name: "scripted", baseURL: this.env.MODEL_URL, includeUsage: true });
    const result = streamText({
      model: provider("scripted"),
      messages: await convertToModelMessages(this.messages),
      tools: this.mcp.getAITools(),
      stopWhen: isStepCount(5),
      abortSignal,
    });
    return result.toUIMessageStreamResponse();
  }
}

export default {
  fetch: async (request, env) => (await routeAgentRequest(request, env)) ?? new Response(null, { status: 404 }),
};
