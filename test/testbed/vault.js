// Stands in for HashiCorp Vault as a stack's secrets provider. A passphrase costs every run of the CLI a million hashes.
const { createServer } = require("node:http");
const { json } = require("node:stream/consumers");
const { serverThread } = require("./server-thread");

// Pulumi sends only the stack's data key, and encrypts the secrets itself. So the key can come back as it went.
const vaultPort = serverThread(__filename, () =>
  createServer(async (request, response) => {
    const { plaintext, ciphertext } = await json(request);
    response.end(JSON.stringify({ data: { ciphertext: plaintext, plaintext: ciphertext } }));
  }),
);

/** The variables that lead a CLI to it. */
exports.vaultEnv = async () => ({
  VAULT_SERVER_URL: `http://127.0.0.1:${await vaultPort()}`,
  VAULT_SERVER_TOKEN: "dummy",
});
