package main

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

func (*host) InstallDependencies(req *rpc.InstallDependenciesRequest, server rpc.LanguageRuntime_InstallDependenciesServer) error {
	closer, stdout, stderr, err := rpcutil.MakeInstallDependenciesStreams(server, false)
	if err != nil {
		return err
	}
	defer closer.Close()
	npm := exec.CommandContext(server.Context(), "npm", "install", "--loglevel=error")
	if req.Info.GetOptions().AsMap()["production"] == true {
		npm.Args = append(npm.Args, "--omit=dev")
	}
	npm.Dir, npm.Stdout, npm.Stderr = req.Info.ProgramDirectory, stdout, stderr
	return npm.Run()
}

func (*host) Pack(ctx context.Context, req *rpc.PackRequest) (*rpc.PackResponse, error) {
	npm := exec.CommandContext(ctx, "npm", "pack", "--loglevel=error", "--pack-destination", req.DestinationDirectory)
	npm.Dir = req.PackageDirectory
	file, err := npm.Output()
	return &rpc.PackResponse{ArtifactPath: filepath.Join(req.DestinationDirectory, strings.TrimSpace(string(file)))}, err
}
