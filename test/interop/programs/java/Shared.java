import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.json.McpJsonMapper;
import jakarta.servlet.Servlet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;

/** What the servers on the Java SDK's two APIs have in common. The APIs share no MCP types. */
class Shared {
  static final McpJsonMapper JSON = McpJsonDefaults.getMapper();
  static final Map<String, Object> PERSON = schema("string", "name");
  static final List<Map<String, Object>> TOOLS = List.of(
      Map.of("name", "echo", "inputSchema", schema("string", "text")),
      Map.of("name", "divide", "inputSchema", schema("number", "a", "b"), "outputSchema", schema("number", "quotient")),
      Map.of("name", "refuse", "inputSchema", Map.of("type", "object")),
      Map.of("name", "count", "inputSchema", Map.of("type", "object")),
      Map.of("name", "wait", "inputSchema", Map.of("type", "object")),
      Map.of("name", "greet", "inputSchema", Map.of("type", "object")),
      Map.of("name", "report", "inputSchema", Map.of("type", "object")),
      Map.of("name", "ask_model", "inputSchema", Map.of("type", "object")));
  static final Map<String, Object> PROMPT =
      Map.of("name", "introduce", "arguments", List.of(Map.of("name", "who", "required", true)));
  static final List<Map<String, Object>> RESOURCES =
      List.of(Map.of("name", "welcome", "uri", "note://welcome"), Map.of("name", "bytes", "uri", "note://bytes"));
  static final String PEOPLE = "note://people/";
  static final Map<String, Object> TEMPLATE = Map.of("name", "person", "uriTemplate", PEOPLE + "{name}");
  static final List<Map<String, Object>> LOG_LINES =
      List.of(Map.of("level", "debug", "data", "Looking"), Map.of("level", "warning", "data", "Nearly full"));
  static final Map<String, Object> SAMPLING = Map.of("messages", userSays("Name a colour."), "maxTokens", 20);

  /** Makes the schema of an object whose fields are all required and of one type. */
  static Map<String, Object> schema(String type, String... names) {
    var properties = new TreeMap<String, Object>();
    for (var name : names) properties.put(name, Map.of("type", type));
    return Map.of("type", "object", "properties", properties, "required", List.of(names));
  }

  static Map<String, Object> text(Object text, boolean isError) {
    return Map.of("content", List.of(Map.of("type", "text", "text", text)), "isError", isError);
  }

  static Map<String, Object> divide(Map<String, Object> arguments) {
    double a = ((Number) arguments.get("a")).doubleValue();
    double b = ((Number) arguments.get("b")).doubleValue();
    if (b == 0) return text("Cannot divide by zero.", true);
    return Map.of("content", List.of(), "structuredContent", Map.of("quotient", a / b), "isError", false);
  }

  static Map<String, Object> greeting(Map<String, Object> person) {
    return text(person == null ? "Nobody to greet." : "Hello, " + person.get("name") + ".", false);
  }

  static List<Object> userSays(String text) {
    return List.of(Map.of("role", "user", "content", Map.of("type", "text", "text", text)));
  }

  static Map<String, Object> introduction(Object who) {
    return Map.of("messages", userSays("Introduce " + who + "."));
  }

  static Map<String, Object> read(String uri) {
    var contents = switch (uri) {
      case "note://welcome" -> Map.of("uri", uri, "text", "어서 오세요");
      case "note://bytes" -> Map.of("uri", uri, "blob", "AP8B");
      default -> Map.of("uri", uri, "text", "About " + uri.substring(PEOPLE.length()));
    };
    return Map.of("contents", List.of(contents));
  }

  /** Serves until the process is ended. Tomcat keeps its files in the working folder. */
  static void serve(Servlet servlet, String port) throws LifecycleException {
    var tomcat = new Tomcat();
    tomcat.setPort(Integer.parseInt(port));
    tomcat.getConnector().setProperty("address", "127.0.0.1");
    var context = tomcat.addContext("", null);
    Tomcat.addServlet(context, "mcp", servlet).setAsyncSupported(true);
    context.addServletMappingDecoded("/mcp", "mcp");
    tomcat.start();
    tomcat.getServer().await();
  }
}
