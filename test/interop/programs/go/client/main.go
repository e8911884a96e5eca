// The client of clients/sdks.ts on the official Go SDK.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// browserSignIn registers a client, opens $BROWSER, and takes the redirect on a loopback port.
func browserSignIn() auth.OAuthHandler {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	redirects := make(chan url.Values, 1)
	go http.Serve(listener, http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		redirects <- request.URL.Query()
	}))
	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{
				ClientName:   "Go SDK",
				RedirectURIs: []string{fmt.Sprintf("http://%s/callback", listener.Addr())},
			},
		},
		AuthorizationCodeFetcher: func(_ context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			check(exec.Command(os.Getenv("BROWSER"), args.URL).Run())
			query := <-redirects
			return &auth.AuthorizationResult{Code: query.Get("code"), State: query.Get("state"), Iss: query.Get("iss")}, nil
		},
	})
	check(err)
	return handler
}

func main() {
	ctx := context.Background()
	var calls []*mcp.CallToolParams
	check(json.Unmarshal([]byte(os.Args[3]), &calls))

	transport := &mcp.StreamableClientTransport{Endpoint: os.Args[1]}
	if token := os.Getenv("MADANG_TOKEN"); token != "" {
		transport.HTTPClient = oauth2.NewClient(ctx, oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token}))
	} else {
		transport.OAuthHandler = browserSignIn()
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "go", Version: "1.0.0"}, nil)
	session, err := client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: os.Args[2]})
	check(err)

	var tools []string
	for tool, err := range session.Tools(ctx, nil) {
		check(err)
		tools = append(tools, tool.Name)
	}
	var results []*mcp.CallToolResult
	for _, call := range calls {
		result, err := session.CallTool(ctx, call)
		check(err)
		results = append(results, result)
	}
	report := map[string]any{"revision": session.InitializeResult().ProtocolVersion, "tools": tools, "results": results}
	check(json.NewEncoder(os.Stdout).Encode(report))
	check(session.Close())
}
