// The Kubernetes provider. Its own main embeds files that the Go module leaves out.
package main

import (
	_ "embed"

	"github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/provider"
)

//go:embed schema.json
var schema []byte

func main() {
	provider.Serve("kubernetes", "4.24.0", schema, []byte("{}"))
}
