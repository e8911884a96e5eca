import io.modelcontextprotocol.modern.McpException;
import io.modelcontextprotocol.modern.McpSchema.CallToolOutcome;
import io.modelcontextprotocol.modern.McpSchema.CallToolRequest;
import io.modelcontextprotocol.modern.McpSchema.CallToolResult;
import io.modelcontextprotocol.modern.McpSchema.CreateMessageRequest;
import io.modelcontextprotocol.modern.McpSchema.CreateMessageResult;
import io.modelcontextprotocol.modern.McpSchema.ElicitFormRequest;
import io.modelcontextprotocol.modern.McpSchema.ElicitResult;
import io.modelcontextprotocol.modern.McpSchema.GetPromptResult;
import io.modelcontextprotocol.modern.McpSchema.Implementation;
import io.modelcontextprotocol.modern.McpSchema.InputRequiredResult;
import io.modelcontextprotocol.modern.McpSchema.Prompt;
import io.modelcontextprotocol.modern.McpSchema.ReadResourceResult;
import io.modelcontextprotocol.modern.McpSchema.Resource;
import io.modelcontextprotocol.modern.McpSchema.ResourceTemplate;
import io.modelcontextprotocol.modern.McpSchema.TextContent;
import io.modelcontextprotocol.modern.McpSchema.Tool;
import io.modelcontextprotocol.modern.server.InputResponses;
import io.modelcontextprotocol.modern.server.McpAsyncResponse;
import io.modelcontextprotocol.modern.server.McpRequestContext;
import io.modelcontextprotocol.modern.server.McpServer;
import io.modelcontextprotocol.modern.server.feature.McpAsyncPrompt;
import io.modelcontextprotocol.modern.server.feature.McpAsyncPromptRepository;
import io.modelcontextprotocol.modern.server.feature.McpAsyncResource;
import io.modelcontextprotocol.modern.server.feature.McpAsyncResourceRepository;
import io.modelcontextprotocol.modern.server.feature.McpAsyncTool;
import io.modelcontextprotocol.modern.server.feature.McpAsyncToolRepository;
import io.modelcontextprotocol.modern.server.feature.PromptsFeature;
import io.modelcontextprotocol.modern.server.feature.PromptsPage;
import io.modelcontextprotocol.modern.server.feature.ResourceTemplatesPage;
import io.modelcontextprotocol.modern.server.feature.ResourcesFeature;
import io.modelcontextprotocol.modern.server.feature.ResourcesPage;
import io.modelcontextprotocol.modern.server.feature.ToolsFeature;
import io.modelcontextprotocol.modern.server.feature.ToolsPage;
import io.modelcontextprotocol.modern.server.transport.HttpServletMcpTransport;
import io.modelcontextprotocol.modern.server.transport.StdioMcpTransport;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The server of servers/behaviour.ts on the official Java SDK's API for 2026-07-28, which speaks nothing older. It is
 * asynchronous, because over HTTP the SDK does not interrupt a synchronous tool whose client has left.
 */
public class Server2026 implements McpAsyncToolRepository {
  static final List<Tool> TOOLS = Shared.TOOLS.stream().map(tool -> Shared.JSON.convertValue(tool, Tool.class)).toList();

  @Override
  public Mono<ToolsPage> list(McpRequestContext context, String cursor) {
    return Mono.just(ToolsPage.of(TOOLS));
  }

  @Override
  public Mono<McpAsyncTool> find(McpRequestContext context, String name) {
    var found = Mono.justOrEmpty(TOOLS.stream().filter(tool -> tool.name().equals(name)).findAny());
    return found.map(tool -> McpAsyncTool.of(tool, (ignored, request) -> Mono.fromSupplier(() -> call(request))));
  }

  static McpAsyncResponse<CallToolOutcome> call(CallToolRequest request) {
    return switch (request.name()) {
      case "echo" -> McpAsyncResponse.result(outcome(Shared.text(request.arguments().get("text"), false)));
      case "divide" -> McpAsyncResponse.result(outcome(Shared.divide(request.arguments())));
      case "count" -> McpAsyncResponse.streaming(notifier -> Flux.range(1, 3)
          .concatMap(step -> notifier.progress(step, 3.0, "Step " + step))
          .then(Mono.just(outcome(Shared.text("Counted.", false)))));
      case "wait" -> McpAsyncResponse.streaming(notifier -> Mono.<CallToolOutcome>never()
          .doOnSubscribe(subscription -> System.err.println("wait began"))
          .doOnCancel(() -> System.err.println("wait was cancelled")));
      case "greet" -> McpAsyncResponse.result(greet(request.inputResponses()));
      case "report" -> McpAsyncResponse.streaming(notifier -> Flux.fromIterable(Shared.LOG_LINES)
          .concatMap(line -> notifier.notify("notifications/message", line))
          .then(Mono.just(outcome(Shared.text("Reported.", false)))));
      case "ask_model" -> McpAsyncResponse.result(askModel(request.inputResponses()));
      default -> throw McpException.invalidParams("The server refuses this call.");
    };
  }

  static CallToolOutcome greet(Map<String, Object> responses) {
    if (responses == null) {
      var form = ElicitFormRequest.builder("What is your name?", Shared.PERSON).build();
      return InputRequiredResult.builder().elicit("person", form).build();
    }
    return outcome(Shared.greeting(InputResponses.get(responses, "person", ElicitResult.class, Shared.JSON).content()));
  }

  static CallToolOutcome askModel(Map<String, Object> responses) {
    if (responses == null) {
      var question = Shared.JSON.convertValue(Shared.SAMPLING, CreateMessageRequest.class);
      return InputRequiredResult.builder().createMessage("colour", question).build();
    }
    var answer = InputResponses.get(responses, "colour", CreateMessageResult.class, Shared.JSON);
    return outcome(Shared.text("The model said: " + ((TextContent) answer.content()).text(), false));
  }

  static CallToolOutcome outcome(Map<String, Object> result) {
    return Shared.JSON.convertValue(result, CallToolResult.class);
  }

  static class Prompts implements McpAsyncPromptRepository {
    static final Prompt PROMPT = Shared.JSON.convertValue(Shared.PROMPT, Prompt.class);

    @Override
    public Mono<PromptsPage> list(McpRequestContext context, String cursor) {
      return Mono.just(PromptsPage.of(List.of(PROMPT)));
    }

    @Override
    public Mono<McpAsyncPrompt> find(McpRequestContext context, String name) {
      return Mono.just(McpAsyncPrompt.of(PROMPT, (ignored, request) -> Mono.just(McpAsyncResponse.result(
          Shared.JSON.convertValue(Shared.introduction(request.arguments().get("who")), GetPromptResult.class)))));
    }
  }

  static class Resources implements McpAsyncResourceRepository {
    @Override
    public Mono<ResourcesPage> list(McpRequestContext context, String cursor) {
      var resources = Shared.RESOURCES.stream().map(resource -> Shared.JSON.convertValue(resource, Resource.class));
      return Mono.just(ResourcesPage.of(resources.toList()));
    }

    @Override
    public Mono<ResourceTemplatesPage> listTemplates(McpRequestContext context, String cursor) {
      return Mono.just(ResourceTemplatesPage.of(List.of(Shared.JSON.convertValue(Shared.TEMPLATE, ResourceTemplate.class))));
    }

    @Override
    public Mono<McpAsyncResource> find(McpRequestContext context, String uri) {
      var isListed = Shared.RESOURCES.stream().anyMatch(resource -> resource.get("uri").equals(uri));
      if (!isListed && !uri.startsWith(Shared.PEOPLE)) return Mono.empty();
      var result = Shared.JSON.convertValue(Shared.read(uri), ReadResourceResult.class);
      return Mono.just(McpAsyncResource.of((ignored, request) -> Mono.just(McpAsyncResponse.result(result))));
    }
  }

  public static void main(String[] args) throws Exception {
    var server = McpServer.builder()
        .serverInfo(Implementation.builder("interop", "1").build())
        .feature(ToolsFeature.ofAsync(new Server2026()))
        .feature(PromptsFeature.ofAsync(new Prompts()))
        .feature(ResourcesFeature.ofAsync(new Resources()))
        .build();
    if (args[0].equals("stdio")) {
      new StdioMcpTransport(server, Shared.JSON).start().block();
    } else {
      // A servlet learns that its client has left only when a write fails, so keep-alives are sent often.
      Shared.serve(HttpServletMcpTransport.builder(server).keepAliveInterval(Duration.ofMillis(200)).build(), args[1]);
    }
  }
}
