// The server of servers/behaviour.ts on the official Go SDK.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"path"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type message struct {
	Text string `json:"text"`
}

type operands struct {
	A float64 `json:"a"`
	B float64 `json:"b"`
}

type division struct {
	Quotient float64 `json:"quotient"`
}

func text(value string) (*mcp.CallToolResult, any, error) {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: value}}}, nil, nil
}

func echo(_ context.Context, _ *mcp.CallToolRequest, in message) (*mcp.CallToolResult, any, error) {
	return text(in.Text)
}

func divide(_ context.Context, _ *mcp.CallToolRequest, in operands) (*mcp.CallToolResult, division, error) {
	if in.B == 0 {
		return nil, division{}, errors.New("Cannot divide by zero.")
	}
	return nil, division{in.A / in.B}, nil
}

func refuse(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
	return nil, nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "The server refuses this call."}
}

func count(ctx context.Context, req *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
	for step := 1; step <= 3; step++ {
		err := req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
			ProgressToken: req.Params.GetProgressToken(),
			Progress:      float64(step),
			Total:         3,
			Message:       fmt.Sprint("Step ", step),
		})
		if err != nil {
			return nil, nil, err
		}
	}
	return text("Counted.")
}

func wait(ctx context.Context, _ *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
	log.Print("wait began")
	<-ctx.Done()
	log.Print("wait was cancelled")
	return nil, nil, ctx.Err()
}

// For a client of 2025, the SDK turns the input request into an elicitation in mid-call.
func greet(_ context.Context, req *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
	answer, answered := req.Params.InputResponses["person"].(*mcp.ElicitResult)
	if !answered {
		form := &mcp.ElicitParams{Message: "What is your name?", RequestedSchema: map[string]any{
			"type":       "object",
			"properties": map[string]any{"name": map[string]any{"type": "string"}},
			"required":   []string{"name"},
		}}
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"person": form}}, nil, nil
	}
	if answer.Action != "accept" {
		return text("Nobody to greet.")
	}
	return text(fmt.Sprintf("Hello, %s.", answer.Content["name"]))
}

func report(ctx context.Context, req *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
	for _, line := range []*mcp.LoggingMessageParams{{Level: "debug", Data: "Looking"}, {Level: "warning", Data: "Nearly full"}} {
		if err := req.Session.Log(ctx, line); err != nil {
			return nil, nil, err
		}
	}
	return text("Reported.")
}

func askModel(_ context.Context, req *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
	answer, answered := req.Params.InputResponses["colour"].(*mcp.CreateMessageWithToolsResult)
	if !answered {
		question := &mcp.SamplingMessage{Role: "user", Content: &mcp.TextContent{Text: "Name a colour."}}
		sampling := &mcp.CreateMessageParams{Messages: []*mcp.SamplingMessage{question}, MaxTokens: 20}
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"colour": sampling}}, nil, nil
	}
	return text("The model said: " + answer.Content[0].(*mcp.TextContent).Text)
}

func introduce(_ context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	content := &mcp.TextContent{Text: fmt.Sprintf("Introduce %s.", req.Params.Arguments["who"])}
	return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: content}}}, nil
}

func read(_ context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	contents := &mcp.ResourceContents{URI: req.Params.URI}
	switch contents.URI {
	case "note://welcome":
		contents.Text = "어서 오세요"
	case "note://bytes":
		contents.Blob = []byte{0, 255, 1}
	default:
		contents.Text = "About " + path.Base(contents.URI)
	}
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{contents}}, nil
}

func main() {
	server := mcp.NewServer(&mcp.Implementation{Name: "interop", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "echo"}, echo)
	mcp.AddTool(server, &mcp.Tool{Name: "divide"}, divide)
	mcp.AddTool(server, &mcp.Tool{Name: "refuse"}, refuse)
	mcp.AddTool(server, &mcp.Tool{Name: "count"}, count)
	mcp.AddTool(server, &mcp.Tool{Name: "wait"}, wait)
	mcp.AddTool(server, &mcp.Tool{Name: "greet"}, greet)
	mcp.AddTool(server, &mcp.Tool{Name: "report"}, report)
	mcp.AddTool(server, &mcp.Tool{Name: "ask_model"}, askModel)
	server.AddPrompt(&mcp.Prompt{Name: "introduce", Arguments: []*mcp.PromptArgument{{Name: "who", Required: true}}}, introduce)
	server.AddResource(&mcp.Resource{Name: "welcome", URI: "note://welcome"}, read)
	server.AddResource(&mcp.Resource{Name: "bytes", URI: "note://bytes"}, read)
	server.AddResourceTemplate(&mcp.ResourceTemplate{Name: "person", URITemplate: "note://people/{name}"}, read)

	mode := os.Args[1]
	if mode == "stdio" {
		if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
			log.Fatal(err)
		}
		return
	}
	options := &mcp.StreamableHTTPOptions{Stateless: mode == "stateless", PropagateRequestCancellation: true}
	http.Handle("/mcp", mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options))
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Args[2], nil))
}
