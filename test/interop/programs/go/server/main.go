// The tools of servers/behaviour.ts on the official Go SDK.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"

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

func main() {
	server := mcp.NewServer(&mcp.Implementation{Name: "interop", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "echo"}, echo)
	mcp.AddTool(server, &mcp.Tool{Name: "divide"}, divide)
	mcp.AddTool(server, &mcp.Tool{Name: "refuse"}, refuse)
	mcp.AddTool(server, &mcp.Tool{Name: "count"}, count)
	mcp.AddTool(server, &mcp.Tool{Name: "wait"}, wait)
	mcp.AddTool(server, &mcp.Tool{Name: "greet"}, greet)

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
