// Runs a policy pack behind the gRPC proxy that Pulumi's own language hosts use since 3.221.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"strconv"

	sdk "github.com/pulumi/pulumi/sdk/v3"
)

func main() {
	// The host closes our input when the engine cancels; the pack is then killed without warning.
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		os.Stdin.Read(make([]byte, 1))
		cancel()
	}()

	proxy, packOutput, err := sdk.NewPolicyProxy(ctx, os.Stdout)
	must(err)
	stack, err := proxy.AwaitConfiguration(ctx)
	must(err)

	pack := exec.CommandContext(ctx, os.Args[1], os.Args[2:]...)
	pack.Stdout, pack.Stderr, pack.Env = packOutput, os.Stderr, os.Environ()
	if stack != nil {
		settings, err := json.Marshal(stack.Config)
		must(err)
		for name, value := range map[string]string{
			"PULUMI_NODEJS_ORGANIZATION": stack.Organization,
			"PULUMI_NODEJS_PROJECT":      stack.Project,
			"PULUMI_NODEJS_STACK":        stack.Stack,
			"PULUMI_NODEJS_DRY_RUN":      strconv.FormatBool(stack.DryRun),
			"PULUMI_CONFIG":              string(settings),
		} {
			if value != "" && value != "null" {
				pack.Env = append(pack.Env, name+"="+value)
			}
		}
	}
	must(pack.Start())
	err = proxy.Attach(ctx, pack)
	// A cancel during start-up returns before the context has killed the pack.
	pack.Process.Kill()
	if ctx.Err() == nil {
		must(err)
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
