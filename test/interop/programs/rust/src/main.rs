//! The tools of servers/behaviour.ts on the official Rust SDK.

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
use serde::{Deserialize, Serialize};
use serde_json::json;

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
            requested_schema: serde_json::from_value(schema).unwrap(),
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
}

#[tool_handler(name = "interop", version = "1")]
impl ServerHandler for Server {}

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
