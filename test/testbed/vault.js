// Stands in for HashiCorp Vault as a stack's secrets provider. A passphrase costs every run of the CLI a million hashes.
const { once } = require("node:events");
const { createServer } = require("node:http");
const { json } = require("node:stream/consumers");
const { Worker, parentPort, workerData } = require("node:worker_threads");

let port;

/** The variables that lead a CLI to it. It has a thread of its own, since some tests wait for a CLI synchronously. */
exports.vaultEnv = async () => {
  port ??= start();
  return { VAULT_SERVER_URL: `http://127.0.0.1:${await port}`, VAULT_SERVER_TOKEN: "dummy" };
};

async function start() {
  const worker = new Worker(__filename, { workerData: "vault", execArgv: [] });
  const [listensOn] = await once(worker, "message");
  worker.unref();
  return listensOn;
}

// Pulumi sends only the stack's data key, and encrypts the secrets itself. So the key can come back as it went.
if (workerData === "vault") {
  const server = createServer(async (request, response) => {
    const { plaintext, ciphertext } = await json(request);
    response.end(JSON.stringify({ data: { ciphertext: plaintext, plaintext: ciphertext } }));
  });
  server.listen(0, "127.0.0.1", () => parentPort.postMessage(server.address().port));
}
