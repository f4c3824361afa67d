import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import net from "node:net";
import { promisify } from "node:util";
import { Client, credentials, Server, ServerCredentials, status } from "@grpc/grpc-js";
import { GrpcClient } from "../../lib/pulumi/wire/grpc-client";
import { serveGrpc } from "../../lib/pulumi/wire/grpc-server";

const asIs = (bytes) => bytes;
const NO_LIMIT = { "grpc.max_receive_message_length": -1, "grpc.enable_http_proxy": 0 };
const PATIENT = 120_000;
const MESSAGES = [Buffer.alloc(0), Buffer.from("short"), randomBytes(20 * 2 ** 20)];

describe("the gRPC client", () => {
  let server: Server;
  let client: GrpcClient;
  const codeOf = async (result) => (await result).failure?.status;

  beforeEach(async () => {
    server = new Server(NO_LIMIT);
    const unary = (path, handler) => server.register(path, handler, asIs, asIs, "unary");
    unary("/t/Echo", ({ request }, reply) => reply(null, request));
    unary("/t/Refuse", (_call, reply) => reply({ code: status.INVALID_ARGUMENT, details: "100% naïve" }));
    unary("/t/Hang", () => undefined);
    unary("/t/Crash", () => server.forceShutdown());
    const stream = (call) => {
      for (const message of MESSAGES.slice(0, 2).concat(Buffer.alloc(100_000))) call.write(message);
      call.end();
    };
    server.register("/t/Stream", stream, asIs, asIs, "serverStream");
    const port = await promisify(server.bindAsync.bind(server))("127.0.0.1:0", ServerCredentials.createInsecure());
    client = new GrpcClient(String(port));
  });
  afterEach(() => server.forceShutdown());

  it("carries empty, short and very long messages side by side", async () => {
    const results = await Promise.all(MESSAGES.map((message) => client.call("/t/Echo", message, PATIENT)));
    assert.ok(results.every((result, i) => "response" in result && result.response.equals(MESSAGES[i])));
  });

  it("gives the server's status and words", async () => {
    const failure = { status: "INVALID_ARGUMENT", details: "100% naïve" };
    assert.deepEqual(await client.call("/t/Refuse", MESSAGES[1], PATIENT), { failure });
    assert.equal(await codeOf(client.call("/t/Missing", MESSAGES[1], PATIENT)), "UNIMPLEMENTED");
  });

  it("gives up at the deadline, and can still call afterwards", async () => {
    assert.equal(await codeOf(client.call("/t/Hang", MESSAGES[1], 50)), "DEADLINE_EXCEEDED");
    assert.deepEqual(await client.call("/t/Echo", MESSAGES[1], PATIENT), { response: MESSAGES[1] });
  });

  it("takes a server that dies in mid-call, or is gone, for unavailable", async () => {
    assert.match(await codeOf(client.call("/t/Crash", MESSAGES[1], PATIENT)), /^(UNAVAILABLE|CANCELLED)$/);
    assert.equal(await codeOf(client.call("/t/Echo", MESSAGES[1], PATIENT)), "UNAVAILABLE");
  });

  it("takes a port that does not speak gRPC for unavailable", async () => {
    const other = net.createServer((socket) => socket.on("error", () => {}).end("HTTP/1.1 400 Bad Request\r\n\r\n"));
    await once(other.listen(0, "127.0.0.1"), "listening");
    assert.equal(
      await codeOf(new GrpcClient(`${other.address().port}`).call("/t/Echo", MESSAGES[1], PATIENT)),
      "UNAVAILABLE",
    );
    other.close();
  });

  it("splits a streamed response into its messages", async () => {
    const lengths = await client.callStreaming("/t/Stream", MESSAGES[0], ({ length }) => length).toArray();
    assert.deepEqual(lengths, [0, 5, 100_000]);
  });
});

describe("the gRPC server", () => {
  let client: Client;
  const call = (path, request) => promisify(client.makeUnaryRequest.bind(client))(path, asIs, asIs, request);

  before(async () => {
    const fail = () => Promise.reject(new Error("The password is hunter2."));
    const port = await serveGrpc(new Map(Object.entries({ "/t/Echo": asIs, "/t/Throw": fail })));
    client = new Client(`127.0.0.1:${port}`, credentials.createInsecure(), NO_LIMIT);
  });
  after(() => client.close());

  it("carries empty, short and very long messages side by side", async () => {
    const responses = await Promise.all(MESSAGES.map((message) => call("/t/Echo", message)));
    assert.ok(responses.every((response, i) => response.equals(MESSAGES[i])));
  });

  it("answers a method that it lacks as the engine expects", () =>
    assert.rejects(call("/t/Missing", MESSAGES[1]), { code: status.UNIMPLEMENTED }));

  it("fails the call when a handler throws, without the error's text", () =>
    assert.rejects(call("/t/Throw", MESSAGES[1]), {
      code: status.INTERNAL,
      details: "replace-guard met an error of its own.",
    }));
});
