//! The server of servers/behaviour.ts on the official Rust SDK.

// The SDK marks logging and sampling as deprecated.
#![allow(deprecated)]

use rmcp::{
    ErrorData, Json, RoleServer, ServerHandler, ServiceExt,
    handler::server::{tool::InputResponses, wrapper::Parameters},
    model::*,
    schemars::{self, JsonSchema},
    service::RequestContext,
    tool, tool_handler, tool_router,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::local::LocalSessionManager,
    },
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

#[derive(Deserialize, JsonSchema)]
struct Message {
    text: String,
}

#[derive(Deserialize, JsonSchema)]
struct Operands {
    a: f64,
    b: f64,
}

#[derive(Serialize, JsonSchema)]
struct Division {
    quotient: f64,
}

/// Builds one of the SDK's types, which the SDK then writes in its own way.
fn typed<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

#[derive(Clone)]
struct Server;

#[tool_router]
impl Server {
    #[tool]
    fn echo(&self, Parameters(Message { text }): Parameters<Message>) -> String {
        text
    }

    #[tool]
    fn divide(&self, Parameters(Operands { a, b }): Parameters<Operands>) -> Result<Json<Division>, String> {
        if b == 0.0 {
            return Err("Cannot divide by zero.".into());
        }
        Ok(Json(Division { quotient: a / b }))
    }

    #[tool]
    fn refuse(&self) -> Result<String, ErrorData> {
        Err(ErrorData::invalid_params("The server refuses this call.", None))
    }

    #[tool]
    async fn count(&self, context: RequestContext<RoleServer>) -> Result<String, String> {
        let token = context.meta.get_progress_token().ok_or("No progress token was sent.")?;
        for step in 1..=3 {
            let report = ProgressNotificationParam::new(token.clone(), step.into())
                .with_total(3.0)
                .with_message(format!("Step {step}"));
            context.peer.notify_progress(report).await.map_err(|error| error.to_string())?;
        }
        Ok("Counted.".into())
    }

    #[tool]
    async fn wait(&self, context: RequestContext<RoleServer>) {
        eprintln!("wait began");
        context.ct.cancelled().await;
        eprintln!("wait was cancelled");
    }

    #[tool]
    async fn greet(
        &self,
        context: RequestContext<RoleServer>,
        InputResponses(responses): InputResponses,
    ) -> Result<CallToolResponse, ErrorData> {
        let schema = json!({"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]});
        let form = ElicitRequestParams::FormElicitationParams {
            meta: None,
            message: "What is your name?".into(),
            requested_schema: typed(schema),
        };
        let answer = if let Some(responses) = responses {
            responses["person"].clone()
        } else if context.protocol_version() == Some(ProtocolVersion::V_2026_07_28) {
            let requests = [("person".into(), InputRequest::Elicitation(ElicitRequest::new(form)))];
            return Ok(InputRequiredResult::new(Some(requests.into_iter().collect()), None).into());
        } else {
            let answer = context.peer.create_elicitation(form).await;
            json!(answer.map_err(|error| ErrorData::internal_error(error.to_string(), None))?)
        };
        let greeting = match answer["content"]["name"].as_str() {
            Some(name) => format!("Hello, {name}."),
            None => "Nobody to greet.".into(),
        };
        Ok(CallToolResult::success(vec![ContentBlock::text(greeting)]).into())
    }

    #[tool]
    async fn report(&self, context: RequestContext<RoleServer>) -> Result<String, String> {
        for (level, data) in [("debug", "Looking"), ("warning", "Nearly full")] {
            let line = typed(json!({"level": level, "data": data}));
            context.peer.notify_logging_message(line).await.map_err(|error| error.to_string())?;
        }
        Ok("Reported.".into())
    }

    #[tool]
    async fn ask_model(
        &self,
        context: RequestContext<RoleServer>,
        InputResponses(responses): InputResponses,
    ) -> Result<CallToolResponse, ErrorData> {
        let message = json!({"role": "user", "content": {"type": "text", "text": "Name a colour."}});
        let question: CreateMessageRequestParams = typed(json!({"messages": [message], "maxTokens": 20}));
        let answer = if let Some(responses) = responses {
            responses["colour"].clone()
        } else if context.protocol_version() == Some(ProtocolVersion::V_2026_07_28) {
            let requests = [("colour".into(), InputRequest::CreateMessage(CreateMessageRequest::new(question)))];
            return Ok(InputRequiredResult::new(Some(requests.into_iter().collect()), None).into());
        } else {
            let answer = context.peer.create_message(question).await;
            json!(answer.map_err(|error| ErrorData::internal_error(error.to_string(), None))?)
        };
        let said = format!("The model said: {}", answer["content"]["text"].as_str().unwrap_or_default());
        Ok(CallToolResult::success(vec![ContentBlock::text(said)]).into())
    }
}

type Context = RequestContext<RoleServer>;
type Page = Option<PaginatedRequestParams>;

#[tool_handler]
impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = json!({"tools": {}, "prompts": {}, "resources": {}, "logging": {}});
        ServerConfig::new(typed(capabilities)).with_server_info(Implementation::new("interop", "1"))
    }

    async fn set_level(&self, _: SetLevelRequestParams, _: Context) -> Result<(), ErrorData> {
        Ok(())
    }

    async fn list_prompts(&self, _: Page, _: Context) -> Result<ListPromptsResult, ErrorData> {
        let prompts = json!([{"name": "introduce", "arguments": [{"name": "who", "required": true}]}]);
        Ok(ListPromptsResult::with_all_items(typed(prompts)))
    }

    async fn get_prompt(&self, request: GetPromptRequestParams, _: Context) -> Result<GetPromptResponse, ErrorData> {
        let text = format!("Introduce {}.", json!(request.arguments)["who"].as_str().unwrap_or_default());
        let messages = json!([{"role": "user", "content": {"type": "text", "text": text}}]);
        Ok(GetPromptResult::new(typed(messages)).into())
    }

    async fn list_resources(&self, _: Page, _: Context) -> Result<ListResourcesResult, ErrorData> {
        let resources = json!([{"name": "welcome", "uri": "note://welcome"}, {"name": "bytes", "uri": "note://bytes"}]);
        Ok(ListResourcesResult::with_all_items(typed(resources)))
    }

    async fn list_resource_templates(&self, _: Page, _: Context) -> Result<ListResourceTemplatesResult, ErrorData> {
        let templates = json!([{"name": "person", "uriTemplate": "note://people/{name}"}]);
        Ok(ListResourceTemplatesResult::with_all_items(typed(templates)))
    }

    async fn read_resource(&self, request: ReadResourceRequestParams, _: Context) -> Result<ReadResourceResponse, ErrorData> {
        let uri = request.uri.as_str();
        let contents = match (uri, uri.strip_prefix("note://people/")) {
            ("note://welcome", _) => json!({"uri": uri, "text": "어서 오세요"}),
            ("note://bytes", _) => json!({"uri": uri, "blob": "AP8B"}),
            (_, Some(name)) => json!({"uri": uri, "text": format!("About {name}")}),
            _ => return Err(ErrorData::resource_not_found("There is no such note.", None)),
        };
        Ok(ReadResourceResult::new(vec![typed(contents)]).into())
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<String> = std::env::args().collect();
    if args[1] == "stdio" {
        Server.serve(rmcp::transport::stdio()).await?.waiting().await?;
        return Ok(());
    }
    let mut config = StreamableHttpServerConfig::default();
    config.legacy_session_mode = args[1] == "sessions";
    let mcp = StreamableHttpService::new(|| Ok(Server), LocalSessionManager::default().into(), config);
    let listener = tokio::net::TcpListener::bind(format!("127.0.0.1:{}", args[2])).await?;
    Ok(axum::serve(listener, axum::Router::new().nest_service("/mcp", mcp)).await?)
}
