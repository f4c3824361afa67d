// Stands in for pulumi-language-nodejs, which no package registry carries, on CLIs that start a pack through their host.
// It starts the SDK's own runners. Like the real one it is written in Go, and has Pulumi's own policy proxy.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"net"
	"os"
	"sync"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

type host struct {
	rpc.UnimplementedLanguageRuntimeServer
	engineAddress string
	// The programs that are running, as keys.
	programs sync.Map
}

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	h := &host{engineAddress: os.Args[len(os.Args)-1]}
	server := grpc.NewServer(grpc.MaxRecvMsgSize(math.MaxInt32), grpc.WaitForHandlers(true))
	rpc.RegisterLanguageRuntimeServer(server, h)
	go server.Serve(listener)
	fmt.Println(listener.Addr().(*net.TCPAddr).Port)

	// The CLI holds a plugin's input open, so the end of it means that the CLI was killed.
	io.Copy(io.Discard, os.Stdin)
	// This cancels every call, and so ends what the call has started.
	server.Stop()
}

func (h *host) Cancel(context.Context, *emptypb.Empty) (*emptypb.Empty, error) {
	for program := range h.programs.Range {
		program.(*os.Process).Signal(os.Interrupt)
	}
	return &emptypb.Empty{}, nil
}

func (*host) GetPluginInfo(context.Context, *emptypb.Empty) (*rpc.PluginInfo, error) {
	return &rpc.PluginInfo{}, nil
}

func (*host) GetRequiredPlugins(context.Context, *rpc.GetRequiredPluginsRequest) (*rpc.GetRequiredPluginsResponse, error) {
	return &rpc.GetRequiredPluginsResponse{}, nil
}
