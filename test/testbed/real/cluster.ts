// A Kubernetes API server on etcd. It has no nodes and no controllers, so nothing in it ever runs.
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import https from "node:https";
import path from "node:path";
import { clusterDir } from "./install";
import { HOST, type Servers, freePort } from "./server";

const TOKEN = "testing";

async function startEtcd(servers: Servers) {
  const [url, peerUrl] = [`http://${HOST}:${await freePort()}`, `http://${HOST}:${await freePort()}`];
  const args = [
    `--listen-client-urls=${url}`,
    `--advertise-client-urls=${url}`,
    `--listen-peer-urls=${peerUrl}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--initial-cluster=default=${peerUrl}`,
  ];
  await servers.start(path.join(clusterDir(), "etcd"), args, () => fetch(`${url}/health`));
  return url;
}

/** Resolves to the text of a kubeconfig. */
export async function startCluster(servers: Servers) {
  const file = (name: string) => path.join(servers.dir, name);
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  fs.writeFileSync(file("accounts.key"), privateKey.export({ type: "sec1", format: "pem" }));
  fs.writeFileSync(file("tokens.csv"), `${TOKEN},admin,admin,system:masters\n`);

  const etcd = await startEtcd(servers);
  const port = await freePort();
  const server = `https://${HOST}:${port}`;
  const args = [
    `--etcd-servers=${etcd}`,
    `--bind-address=${HOST}`,
    `--advertise-address=${HOST}`,
    `--secure-port=${port}`,
    "--endpoint-reconciler-type=none",
    "--cert-dir=.",
    "--token-auth-file=tokens.csv",
    `--service-account-issuer=${server}`,
    "--service-account-key-file=accounts.key",
    "--service-account-signing-key-file=accounts.key",
    "--service-cluster-ip-range=10.0.0.0/24",
    // These wait for controllers.
    "--disable-admission-plugins=ServiceAccount,StorageObjectInUseProtection",
    "--enable-garbage-collector=false",
  ];
  await servers.start(path.join(clusterDir(), "kube-apiserver"), args, async () => {
    const options = { ca: fs.readFileSync(file("apiserver.crt")), headers: { authorization: `Bearer ${TOKEN}` } };
    const [response] = await once(https.get(`${server}/api/v1/namespaces/default`, options), "response");
    if (response.resume().statusCode !== 200) throw new Error(`The API server answers ${response.statusCode}.`);
  });

  return JSON.stringify({
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name: "test", cluster: { server, "certificate-authority": file("apiserver.crt") } }],
    users: [{ name: "test", user: { token: TOKEN } }],
    contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
    "current-context": "test",
  });
}
