import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpServerFeatures;
import io.modelcontextprotocol.server.McpStatelessServerFeatures;
import io.modelcontextprotocol.server.McpSyncServerExchange;
import io.modelcontextprotocol.server.transport.HttpServletStatelessServerTransport;
import io.modelcontextprotocol.server.transport.HttpServletStreamableServerTransportProvider;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import io.modelcontextprotocol.spec.McpError;
import io.modelcontextprotocol.spec.McpSchema.CallToolRequest;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.CreateMessageRequest;
import io.modelcontextprotocol.spec.McpSchema.ElicitFormRequest;
import io.modelcontextprotocol.spec.McpSchema.GetPromptRequest;
import io.modelcontextprotocol.spec.McpSchema.GetPromptResult;
import io.modelcontextprotocol.spec.McpSchema.LoggingMessageNotification;
import io.modelcontextprotocol.spec.McpSchema.ProgressNotification;
import io.modelcontextprotocol.spec.McpSchema.Prompt;
import io.modelcontextprotocol.spec.McpSchema.ReadResourceRequest;
import io.modelcontextprotocol.spec.McpSchema.ReadResourceResult;
import io.modelcontextprotocol.spec.McpSchema.Resource;
import io.modelcontextprotocol.spec.McpSchema.ResourceTemplate;
import io.modelcontextprotocol.spec.McpSchema.TextContent;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import java.util.List;
import java.util.Map;

/** The server of servers/behaviour.ts on the official Java SDK's API for the revisions up to 2025-11-25. */
public class Server2025 {
  static final List<Tool> TOOLS = Shared.TOOLS.stream().map(tool -> Shared.JSON.convertValue(tool, Tool.class)).toList();
  static final Prompt PROMPT = Shared.JSON.convertValue(Shared.PROMPT, Prompt.class);
  static final List<Resource> RESOURCES =
      Shared.RESOURCES.stream().map(resource -> Shared.JSON.convertValue(resource, Resource.class)).toList();
  static final ResourceTemplate TEMPLATE = Shared.JSON.convertValue(Shared.TEMPLATE, ResourceTemplate.class);

  /** A stateless server has no `exchange`, so its tools that need one fail. */
  static CallToolResult call(McpSyncServerExchange exchange, CallToolRequest request) {
    var result = switch (request.name()) {
      case "echo" -> Shared.text(request.arguments().get("text"), false);
      case "divide" -> Shared.divide(request.arguments());
      case "count" -> {
        for (int step = 1; step <= 3; step++) {
          exchange.progressNotification(new ProgressNotification(request.progressToken(), step, 3.0, "Step " + step));
        }
        yield Shared.text("Counted.", false);
      }
      case "wait" -> waitForCancellation();
      case "greet" -> {
        var form = ElicitFormRequest.builder("What is your name?", Shared.PERSON).build();
        yield Shared.greeting(exchange.createElicitation(form).content());
      }
      case "report" -> {
        for (var line : Shared.LOG_LINES) {
          exchange.loggingNotification(Shared.JSON.convertValue(line, LoggingMessageNotification.class));
        }
        yield Shared.text("Reported.", false);
      }
      case "ask_model" -> {
        var answer = exchange.createMessage(Shared.JSON.convertValue(Shared.SAMPLING, CreateMessageRequest.class));
        yield Shared.text("The model said: " + ((TextContent) answer.content()).text(), false);
      }
      default -> throw McpError.builder(-32602).message("The server refuses this call.").build();
    };
    return Shared.JSON.convertValue(result, CallToolResult.class);
  }

  static GetPromptResult introduce(Object context, GetPromptRequest request) {
    return Shared.JSON.convertValue(Shared.introduction(request.arguments().get("who")), GetPromptResult.class);
  }

  static ReadResourceResult read(Object context, ReadResourceRequest request) {
    return Shared.JSON.convertValue(Shared.read(request.uri()), ReadResourceResult.class);
  }

  static Map<String, Object> waitForCancellation() {
    System.err.println("wait began");
    try {
      Thread.sleep(Long.MAX_VALUE);
    } catch (InterruptedException interrupted) {
      System.err.println("wait was cancelled");
    }
    return Shared.text("Cancelled.", true);
  }

  static void build(McpServer.SyncSpecification<?> server) {
    for (var tool : TOOLS) server.toolCall(tool, Server2025::call);
    server.prompts(new McpServerFeatures.SyncPromptSpecification(PROMPT, Server2025::introduce));
    for (var resource : RESOURCES) {
      server.resources(new McpServerFeatures.SyncResourceSpecification(resource, Server2025::read));
    }
    server.resourceTemplates(new McpServerFeatures.SyncResourceTemplateSpecification(TEMPLATE, Server2025::read));
    server.serverInfo("interop", "1").build();
  }

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "stdio" -> build(McpServer.sync(new StdioServerTransportProvider(Shared.JSON)));
      case "sessions" -> {
        var transport = HttpServletStreamableServerTransportProvider.builder().build();
        build(McpServer.sync(transport));
        Shared.serve(transport, args[1]);
      }
      default -> {
        var transport = HttpServletStatelessServerTransport.builder().build();
        var server = McpServer.sync(transport);
        for (var tool : TOOLS) server.toolCall(tool, (context, request) -> call(null, request));
        server.prompts(new McpStatelessServerFeatures.SyncPromptSpecification(PROMPT, Server2025::introduce));
        for (var resource : RESOURCES) {
          server.resources(new McpStatelessServerFeatures.SyncResourceSpecification(resource, Server2025::read));
        }
        server.resourceTemplates(new McpStatelessServerFeatures.SyncResourceTemplateSpecification(TEMPLATE, Server2025::read));
        server.serverInfo("interop", "1").build();
        Shared.serve(transport, args[1]);
      }
    }
  }
}
