#!/usr/bin/env node
// The least that an executable pack on Node can cost: the one-file pack's own gRPC server, with no policy behind it.
const { serveGrpc } = require("../dist/lib/pulumi/wire/grpc-server");

const NOTHING = Buffer.alloc(0);
/** An AnalyzerInfo whose first field, the name, is "idle". */
const INFO = Buffer.from("\x0a\x04idle");

serveGrpc({ get: (path) => () => (path.endsWith("/GetAnalyzerInfo") ? INFO : NOTHING) }).then((port) =>
  console.log(`${port}`),
);
