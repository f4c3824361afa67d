// What @grpc/grpc-js would add to a run, in place of the one-file pack's own server. The engine calls twice for each resource.
import { spawn } from "node:child_process";
import { once } from "node:events";
import http2 from "node:http2";
import { call } from "../test/testbed/feed";
import { checkout } from "../test/testbed/stack";
import { median, rounded } from "./median";

const SERVERS = {
  own: `require("./dist/lib/pulumi/wire/grpc-server").serveGrpc({ get: () => () => Buffer.alloc(0) }).then(console.log)`,
  library: `const { Server, ServerCredentials } = require("@grpc/grpc-js");
    const [server, asIs] = [new Server(), (bytes) => bytes];
    server.register("/pulumirpc.Analyzer/Analyze", (_, reply) => reply(null, Buffer.alloc(0)), asIs, asIs, "unary");
    server.bindAsync("127.0.0.1:0", ServerCredentials.createInsecure(), (_, port) => console.log(port));`,
};

async function secondsOf(source: string, resources: number) {
  const startedAt = performance.now();
  const server = spawn(process.execPath, ["-e", source], { cwd: checkout });
  const client = http2.connect(`http://127.0.0.1:${Number(String((await once(server.stdout, "data"))[0]))}`);
  for (let calls = 0; calls < 2 * resources; calls++) await call(client, "Analyze", Buffer.alloc(500));
  const seconds = (performance.now() - startedAt) / 1000;
  client.destroy();
  server.kill();
  return seconds;
}

export async function grpcServers(rounds: number) {
  const rows = [];
  for (const resources of [100, 1000]) {
    const added = [];
    for (let round = 0; round < rounds; round++)
      added.push((await secondsOf(SERVERS.library, resources)) - (await secondsOf(SERVERS.own, resources)));
    rows.push({ Resources: resources, "The library adds, s": rounded(median(added)) });
  }
  return rows;
}
