import io.modelcontextprotocol.modern.McpException;
import io.modelcontextprotocol.modern.McpSchema.CallToolOutcome;
import io.modelcontextprotocol.modern.McpSchema.CallToolRequest;
import io.modelcontextprotocol.modern.McpSchema.CallToolResult;
import io.modelcontextprotocol.modern.McpSchema.ElicitFormRequest;
import io.modelcontextprotocol.modern.McpSchema.ElicitResult;
import io.modelcontextprotocol.modern.McpSchema.Implementation;
import io.modelcontextprotocol.modern.McpSchema.InputRequiredResult;
import io.modelcontextprotocol.modern.McpSchema.Tool;
import io.modelcontextprotocol.modern.server.InputResponses;
import io.modelcontextprotocol.modern.server.McpAsyncResponse;
import io.modelcontextprotocol.modern.server.McpRequestContext;
import io.modelcontextprotocol.modern.server.McpServer;
import io.modelcontextprotocol.modern.server.feature.McpAsyncTool;
import io.modelcontextprotocol.modern.server.feature.McpAsyncToolRepository;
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
 * The tools of servers/behaviour.ts on the official Java SDK's API for 2026-07-28, which speaks nothing older. They are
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

  static CallToolOutcome outcome(Map<String, Object> result) {
    return Shared.JSON.convertValue(result, CallToolResult.class);
  }

  public static void main(String[] args) throws Exception {
    var server = McpServer.builder()
        .serverInfo(Implementation.builder("interop", "1").build())
        .feature(ToolsFeature.ofAsync(new Server2026()))
        .build();
    if (args[0].equals("stdio")) {
      new StdioMcpTransport(server, Shared.JSON).start().block();
    } else {
      // A servlet learns that its client has left only when a write fails, so keep-alives are sent often.
      Shared.serve(HttpServletMcpTransport.builder(server).keepAliveInterval(Duration.ofMillis(200)).build(), args[1]);
    }
  }
}
