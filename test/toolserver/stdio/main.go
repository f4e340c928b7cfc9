// Command stdio runs the test MCP server on standard input and output.
package main

import (
	"context"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"minds/test/toolserver"
)

func main() {
	ctx := context.Background()
	if err := toolserver.New(ctx).Run(ctx, &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
