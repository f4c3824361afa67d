package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	sdk "github.com/pulumi/pulumi/sdk/v3"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

const exitAfterLoggedError = 32

// node prepares one of the SDK's runners, as the program's own node_modules has it.
func node(ctx context.Context, info *rpc.ProgramInfo, runner string, env []string, args ...string) *exec.Cmd {
	options := info.GetOptions().AsMap()
	nodeArgs, _ := options["nodeargs"].(string)
	script := findRunner(info.ProgramDirectory, runner)
	cmd := exec.CommandContext(ctx, "node", append(append(strings.Fields(nodeArgs), script), args...)...)
	cmd.Env = env
	if options["typescript"] == true {
		cmd.Env = append(cmd.Env, "PULUMI_NODEJS_TYPESCRIPT=true")
	}
	if tsconfig, ok := options["tsconfig"].(string); ok {
		cmd.Env = append(cmd.Env, "PULUMI_NODEJS_TSCONFIG_PATH="+tsconfig)
	}
	return cmd
}

func findRunner(dir, runner string) string {
	file := filepath.Join(dir, "node_modules/@pulumi/pulumi/cmd", runner, "index.js")
	if found, err := filepath.EvalSymlinks(file); err == nil {
		return found
	}
	if dir == filepath.Dir(dir) {
		return file
	}
	return findRunner(filepath.Dir(dir), runner)
}

func jsonVariable(name string, value any, ifEmpty string) string {
	text, _ := json.Marshal(value)
	if string(text) == "null" {
		return name + "=" + ifEmpty
	}
	return name + "=" + string(text)
}

func (h *host) Run(ctx context.Context, req *rpc.RunRequest) (*rpc.RunResponse, error) {
	env := append(os.Environ(),
		jsonVariable("PULUMI_CONFIG", req.Config, "{}"),
		jsonVariable("PULUMI_CONFIG_SECRET_KEYS", req.ConfigSecretKeys, "[]"))
	program := node(ctx, req.Info, "run", env,
		"--monitor="+req.MonitorAddress, "--engine="+h.engineAddress, "--organization="+req.Organization,
		"--project="+req.Project, "--root-directory="+req.Info.RootDirectory, "--stack="+req.Stack, "--pwd="+req.Pwd,
		fmt.Sprint("--dry-run=", req.DryRun), fmt.Sprint("--parallel=", req.Parallel), req.Info.EntryPoint)
	program.Args = append([]string{"node", "--require", os.Getenv("TESTBED_PROGRAM_PRELOAD")}, program.Args[1:]...)
	program.Stdout, program.Stderr = os.Stdout, os.Stderr
	// A program gets the time to clean up.
	program.Cancel = func() error { return program.Process.Signal(os.Interrupt) }
	program.WaitDelay = 5 * time.Second
	if err := program.Start(); err != nil {
		return nil, err
	}
	h.programs.Store(program.Process, true)
	defer h.programs.Delete(program.Process)
	program.Wait()

	switch code := program.ProcessState.ExitCode(); code {
	case 0:
		return &rpc.RunResponse{}, nil
	case exitAfterLoggedError:
		return &rpc.RunResponse{Bail: true}, nil
	default:
		return &rpc.RunResponse{Error: fmt.Sprint("Program exited with non-zero exit code: ", code)}, nil
	}
}

func (*host) RunPlugin(req *rpc.RunPluginRequest, server rpc.LanguageRuntime_RunPluginServer) error {
	closer, stdout, stderr, err := rpcutil.MakeRunPluginStreams(server, false)
	if err != nil {
		return err
	}
	defer closer.Close()

	ctx, dir := server.Context(), req.Info.ProgramDirectory
	if req.Kind == "analyzer" {
		pack := node(ctx, req.Info, "run-policy-pack", req.Env, append(req.Args, dir)...)
		pack.Dir, pack.Stdout, pack.Stderr = dir, stdout, stderr
		err = runBehindProxy(ctx, pack)
	} else {
		plugin := node(ctx, req.Info, "run-plugin", req.Env, append([]string{dir}, req.Args...)...)
		plugin.Dir, plugin.Stdout, plugin.Stderr = req.Pwd, stdout, stderr
		// A plugin may take the end of its input for the end of its host.
		plugin.StdinPipe()
		err = plugin.Run()
	}
	var exit *exec.ExitError
	if errors.As(err, &exit) {
		return server.Send(&rpc.RunPluginResponse{Output: &rpc.RunPluginResponse_Exitcode{Exitcode: int32(exit.ExitCode())}})
	}
	return err
}

// runBehindProxy starts the pack once the engine has told the proxy which stack it is for.
func runBehindProxy(ctx context.Context, pack *exec.Cmd) error {
	proxy, packOutput, err := sdk.NewPolicyProxy(ctx, pack.Stdout)
	if err != nil {
		return err
	}
	stack, err := proxy.AwaitConfiguration(ctx)
	if err != nil {
		return err
	}
	if stack != nil {
		pack.Env = append(pack.Env,
			"PULUMI_NODEJS_ORGANIZATION="+stack.Organization, "PULUMI_NODEJS_PROJECT="+stack.Project,
			"PULUMI_NODEJS_STACK="+stack.Stack, fmt.Sprint("PULUMI_NODEJS_DRY_RUN=", stack.DryRun),
			jsonVariable("PULUMI_CONFIG", stack.Config, "{}"))
	}
	pack.Stdout = packOutput
	if err := pack.Start(); err != nil {
		return err
	}
	// A cancel during start-up returns before the context has killed the pack.
	defer pack.Process.Kill()
	return proxy.Attach(ctx, pack)
}
