// A resource whose name begins with "quiet" must never be reported. Every other is an unstable pattern.
package main

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

type resource struct{ pulumi.CustomResourceState }

var settings = map[string]string{"HOST": "alpha", "PORT": "8080", "USER": "bravo", "ZONE": "east"}

func main() {
	pulumi.Run(func(ctx *pulumi.Context) (failure error) {
		declare := func(token, name string, inputs pulumi.Map) *resource {
			made := &resource{}
			if err := ctx.RegisterResource(token, name, inputs, made, pulumi.Version("1.0.0")); err != nil {
				failure = err
			}
			return made
		}

		var pairs pulumi.Array
		for name, value := range settings {
			pairs = append(pairs, pulumi.ToStringMap(map[string]string{"name": name, "value": value}))
		}
		declare("acme:index:Pool", "map-into-pairs", pulumi.Map{"environment": pairs})

		command := "docker run"
		for name, value := range settings {
			command += fmt.Sprintf(" -e %s=%s", name, value)
		}
		declare("acme:index:Pool", "map-into-command", pulumi.Map{"command": pulumi.String(command)})

		hash := sha256.New()
		for name, value := range settings {
			hash.Write([]byte(name + value))
		}
		triggers := pulumi.Array{pulumi.Sprintf("%x", hash.Sum(nil))}
		declare("acme:index:Pool", "map-into-hash", pulumi.Map{"triggers": triggers})

		var ids pulumi.Array
		for zone := range settings {
			ids = append(ids, declare("acme:index:Subnet", "quiet-subnet-"+zone, pulumi.Map{}).ID())
		}
		declare("acme:index:Pool", "map-into-unknown-ids", pulumi.Map{"subnetIds": ids})

		labels := pulumi.Map{"deployed": pulumi.String(time.Now().Format(time.RFC3339Nano))}
		declare("acme:index:Pool", "clock-in-label", pulumi.Map{"labels": labels})

		keys := pulumi.ToStringArray(slices.Sorted(maps.Keys(settings)))
		declare("acme:index:Pool", "quiet-sorted-keys", pulumi.Map{"hosts": keys})
		declare("acme:index:Pool", "quiet-map", pulumi.Map{"environment": pulumi.ToStringMap(settings)})
		return failure
	})
}
