// The Terraform random and tls providers, through the dynamic bridge.
import { terraformPackage } from "../testbed/real/stack";
import { ref } from "../testbed/stack";
import { KEEPERS, change, changeOptions, excused, force, hush, kind, remove } from "./support/edit";
import { describeEdits } from "./support/suite";

async function setUp() {
  const random = (type: string, inputs = {}) =>
    kind({ type: `random:index/${type}`, package: terraformPackage("random") }, () => inputs);
  const tls = (type: string, inputs: object) =>
    kind({ type: `tls:index/${type}`, package: terraformPackage("tls") }, () => inputs);

  const password = random("password:Password", { length: 16 });
  const text = random("string:String", { length: 8 });
  const id = random("id:Id", { byteLength: 4 });
  const pet = random("pet:Pet");
  const integer = random("integer:Integer", { min: 1, max: 1000 });
  const shuffle = random("shuffle:Shuffle", { inputs: ["a", "b", "c"] });
  const uuid = random("uuid:Uuid");
  const key = tls("privateKey:PrivateKey", { algorithm: "ECDSA", ecdsaCurve: "P256" });
  const signed = { privateKeyPem: ref("key-shared", "privateKeyPem"), subjects: [{ commonName: "shop.test" }] };
  const request = tls("certRequest:CertRequest", signed);
  const cert = tls("selfSignedCert:SelfSignedCert", {
    ...signed,
    validityPeriodHours: 99,
    allowedUses: ["any_extended"],
  });
  const keepers = (round: unknown) => ({ keepers: { round } });

  return {
    shared: [key("key-shared")],
    edits: [
      change(password("password-length"), { length: 24 }),
      change(password("password-default-spelt-out"), { special: true }),
      change(password("password-ignored", {}, { ignoreChanges: ["length"] }), { length: 24 }),
      excused({ allowed: KEEPERS }, change(password("password-keepers", keepers("1")), keepers("2"))),
      excused({ allowed: KEEPERS }, change(uuid("uuid-secret-keepers", keepers(hush("1"))), keepers(hush("2")))),
      change(password("password-keepers-and-length", keepers("1")), { ...keepers("2"), length: 24 }),
      force(password("password-flag")),
      remove(password("password-removed")),
      change(text("string-upper"), { upper: false }),
      change(id("id-prefix"), { prefix: "shop-" }, pet("pet-on-id", { prefix: ref("id-prefix", "hex") })),
      change(integer("integer-max"), { max: 2000 }),
      change(shuffle("shuffle-reordered"), { inputs: ["c", "b", "a"] }),
      changeOptions(pet("pet-trigger", {}, { replacementTrigger: "1" }), { replacementTrigger: "2" }),

      change(
        key("key-curve"),
        { ecdsaCurve: "P384" },
        cert("cert-on-key", { privateKeyPem: ref("key-curve", "privateKeyPem") }),
      ),
      change(key("key-default-spelt-out"), { rsaBits: 2048 }),
      change(cert("cert-validity"), { validityPeriodHours: 200 }),
      change(cert("cert-renewal"), { earlyRenewalHours: 1 }),
      change(cert("cert-subject"), { subjects: [{ commonName: "store.test" }] }),
      change(request("request-names"), { dnsNames: ["shop.test"] }),
    ],
  };
}

describeEdits("random and tls", {
  plugin: "terraform-provider",
  setUp,
  triedAlone: ["password-length", "key-curve"],
});
