// The Kubernetes provider against a real API server.
import { startCluster } from "../testbed/real/cluster";
import type { Servers } from "../testbed/real/server";
import { ref, secret } from "../testbed/stack";
import { change, changeOptions, force, hush, kind, remove, rename } from "./support/edit";
import { describeEdits } from "./support/suite";

// Without controllers nothing becomes ready, so nothing may wait for that.
const metadata = (name?: string, more?: object) => ({
  metadata: { name, annotations: { "pulumi.com/skipAwait": "true" }, ...more },
});

function kubernetes(apiVersion: string, type: string, defaults: object = {}) {
  const token = `kubernetes:${apiVersion === "v1" ? "core/v1" : apiVersion}:${type}`;
  return kind({ type: token, provider: "cluster" }, (name) => ({
    apiVersion,
    kind: type,
    ...metadata(name),
    ...defaults,
  }));
}

const pod = (image = "web:1", more?: object) => ({ containers: [{ name: "web", image, ...more }] });
const workload = ({ app = "web", spec = pod(), ...more }: Record<string, unknown> = {}) => ({
  spec: { selector: { matchLabels: { app } }, template: { metadata: { labels: { app } }, spec }, ...more },
});
const claimSpec = (more?: object) => ({
  spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } }, ...more },
});
const jobSpec = (image: string) => ({ spec: { template: { spec: { ...pod(image), restartPolicy: "Never" } } } });
const ports = (port: number, more?: object) => ({ spec: { ports: [{ port }], ...more } });
const roleRef = (name: string) => ({ roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "Role", name } });
const reading = (map: string) => ({
  spec: pod("web:1", { envFrom: [{ configMapRef: { name: ref(map, "metadata.name") } }] }),
});
const [data, labels] = [{ data: { a: "2" } }, { labels: { team: "shop" } }];

const map = kubernetes("v1", "ConfigMap", { data: { a: "1" } });
const vault = kubernetes("v1", "Secret", { stringData: { a: hush("1") } });
const claim = kubernetes("v1", "PersistentVolumeClaim", claimSpec());
const service = kubernetes("v1", "Service", ports(80));
const account = kubernetes("v1", "ServiceAccount");
const deployment = kubernetes("apps/v1", "Deployment", workload());
const stateful = kubernetes("apps/v1", "StatefulSet", workload({ serviceName: "web" }));
const job = kubernetes("batch/v1", "Job", jobSpec("task:1"));
const binding = kubernetes("rbac.authorization.k8s.io/v1", "RoleBinding", roleRef("reader"));
const storage = kubernetes("storage.k8s.io/v1", "StorageClass", { provisioner: "disk", parameters: { tier: "slow" } });

// Some objects are auto-named because the API server refuses the dry run of their replacement under the same name.
const edits = [
  change(map("map-data"), data),
  change(map("map-labels"), metadata("map-labels", labels)),
  change(map("map-name"), metadata("map-name-anew")),
  change(map("map-namespace"), metadata("map-namespace", { namespace: "kube-public" })),
  change(map("map-default-namespace"), metadata("map-default-namespace", { namespace: "default" })),
  change(map("map-ignored", {}, { ignoreChanges: ["data.a"] }), data),
  change(map("map-auto-named", metadata()), data, deployment("deployment-on-map", workload(reading("map-auto-named")))),
  change(map("map-auto-named-labels", metadata()), metadata(undefined, labels)),
  force(map("map-flag")),
  remove(map("map-removed")),
  rename(map("map-aliased"), "map-aliased-anew", { aliases: [{ name: "map-aliased" }] }),
  change(vault("secret-data"), { stringData: { a: hush("2") } }),
  change(vault("secret-labels"), metadata("secret-labels", labels)),
  change(vault("secret-type"), { type: "shop.test/key" }),
  change(claim("claim-class", metadata()), claimSpec({ storageClassName: "fast" })),
  change(claim("claim-modes", metadata()), claimSpec({ accessModes: ["ReadWriteMany"] })),
  change(claim("claim-labels"), metadata("claim-labels", labels)),
  remove(claim("claim-removed")),
  change(service("service-port"), ports(8080)),
  change(service("service-type"), ports(80, { type: "NodePort" })),
  change(deployment("deployment-image"), workload({ spec: pod("web:2") })),
  change(deployment("deployment-selector"), workload({ app: "store" })),
  change(deployment("deployment-old-option", {}, { replaceOnChanges: ["spec.replicas"] }), workload({ replicas: 2 })),
  change(stateful("stateful-replicas"), workload({ serviceName: "web", replicas: 2 })),
  change(stateful("stateful-service", metadata()), workload({ serviceName: "store" })),
  change(job("job-image"), jobSpec("task:2")),
  change(binding("binding-role", metadata()), roleRef("writer")),
  change(storage("storage-parameters", metadata()), { parameters: { tier: "fast" } }),
  change(storage("storage-expansion"), { allowVolumeExpansion: true }),
  changeOptions(account("account-trigger", {}, { replacementTrigger: "1" }), { replacementTrigger: "2" }),
  changeOptions(account("account-auto-named-trigger", metadata(), { replacementTrigger: "1" }), {
    replacementTrigger: "2",
  }),
  changeOptions(account("account-new-option"), { replaceOnChanges: ["*"] }, { automountServiceAccountToken: false }),
];

async function setUp(servers: Servers) {
  const kubeconfig = secret(await startCluster(servers));
  return { shared: [{ name: "cluster", type: "pulumi:providers:kubernetes", inputs: { kubeconfig } }], edits };
}

describeEdits("Kubernetes", {
  plugin: "kubernetes",
  setUp,
  triedAlone: ["claim-class", "secret-data", "map-auto-named"],
});
