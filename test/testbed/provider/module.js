// A Terraform module, as pulumi-terraform-module serves one: a single resource that is never replaced itself, and that
// tells the engine about the resources inside it as views. No policy is shown a view before it changes.
const { isDeepStrictEqual, promisify } = require("node:util");
const grpc = require("@grpc/grpc-js");
const proto = require("@pulumi/pulumi/proto/provider_pb");
const { ResourceStatusClient } = require("@pulumi/pulumi/proto/resource_status_grpc_pb");
const { PublishViewStepsRequest, ViewStep, ViewStepState } = require("@pulumi/pulumi/proto/resource_status_pb");
const { Empty, decode, encode } = require("../rpc");
const { outputsOf } = require("./outputs");

const MODULE_ID = "moduleStateResource";
const NEEDS_VIEWS = "terraform-module provider requires a Pulumi CLI with resource views support";
const { DIFF_NONE, DIFF_SOME } = proto.DiffResponse.DiffChanges;

/** What Terraform does to one resource when the module's inputs go from `old` to `next`. */
function operations({ forceNew = [], unless }, old, next) {
  const [existed, exists] = [old, next].map((inputs) => inputs !== undefined && !inputs[unless]);
  if (!existed) return exists ? ["CREATE"] : [];
  if (!exists) return ["DELETE"];
  if (forceNew.some((key) => !isDeepStrictEqual(old[key], next[key]))) {
    return ["DELETE_REPLACED", "REPLACE", "CREATE_REPLACEMENT"];
  }
  return [isDeepStrictEqual(old, next) ? "SAME" : "UPDATE"];
}

function moduleMethods({ script, log }) {
  let hasViews = false;

  async function publishViews(request, old, next) {
    const [prefix, , moduleType, moduleName] = request.getUrn().split("::");
    const steps = Object.entries(script.terraformModule).flatMap(([address, behaviour]) => {
      const [type, name] = [
        `${moduleType.split(":")[0]}:tf:${address.split(".")[0]}`,
        `module.${moduleName}.${address}`,
      ];
      const state = (inputs) => new ViewStepState().setType(type).setName(name).setInputs(encode(inputs));
      return operations(behaviour, old, next).map((op) => {
        const isDelete = op.startsWith("DELETE");
        if (isDelete && !request.getPreview?.())
          log("Delete", { getUrn: () => [prefix, "", `${moduleType}$${type}`, name].join("::") });
        // The real provider says nothing of which property forces a replace.
        const step = new ViewStep().setOp(ViewStep.Op[op]).setType(type).setName(name);
        return step.setOld(op === "CREATE" ? undefined : state(old)).setNew(isDelete ? undefined : state(next));
      });
    });
    // Like the real provider, it cannot even read a module for a client that has no status server.
    if (!request.getResourceStatusAddress()) throw new Error("acquiring status client failed");
    const engine = new ResourceStatusClient(request.getResourceStatusAddress(), grpc.credentials.createInsecure());
    const views = new PublishViewStepsRequest().setToken(request.getResourceStatusToken()).setStepsList(steps);
    await promisify(engine.publishViewSteps.bind(engine))(views).finally(() => engine.close());
  }

  const outputs = (inputs, id) => encode(outputsOf(inputs, id, { computed: ["endpoint"] }));

  return {
    handshake(request) {
      hasViews = request.getSupportsViews();
      if (!hasViews) throw new Error(NEEDS_VIEWS);
      return new proto.ProviderHandshakeResponse().setAcceptSecrets(true);
    },

    check(request) {
      if (!hasViews) throw new Error(NEEDS_VIEWS);
      return new proto.CheckResponse().setInputs(request.getNews());
    },

    diff(request) {
      const isSame = isDeepStrictEqual(decode(request.getOldInputs()), decode(request.getNews()));
      return new proto.DiffResponse().setChanges(isSame ? DIFF_NONE : DIFF_SOME);
    },

    async create(request) {
      const inputs = decode(request.getProperties());
      await publishViews(request, undefined, inputs);
      const response = new proto.CreateResponse().setId(MODULE_ID).setRefreshBeforeUpdate(true);
      return response.setProperties(outputs(inputs, request.getPreview() ? "" : MODULE_ID));
    },

    async update(request) {
      const inputs = decode(request.getNews());
      await publishViews(request, decode(request.getOldInputs()), inputs);
      return new proto.UpdateResponse().setRefreshBeforeUpdate(true).setProperties(outputs(inputs, MODULE_ID));
    },

    async read(request) {
      const inputs = decode(request.getInputs());
      await publishViews(request, inputs, inputs);
      const response = new proto.ReadResponse().setId(MODULE_ID).setRefreshBeforeUpdate(true);
      return response.setInputs(request.getInputs()).setProperties(request.getProperties());
    },

    async delete(request) {
      await publishViews(request, decode(request.getOldInputs()), undefined);
      return new Empty();
    },
  };
}

module.exports = { moduleMethods };
