// The scripted provider's answer to each request.
const proto = require("@pulumi/pulumi/proto/provider_pb");
const { Empty, PluginInfo, decode, encode } = require("../rpc");
const { diff } = require("./diff");
const { inputsOf, newId, outputsOf, previewOfUpdate, withAutoName } = require("./outputs");
const { formatPath } = require("./values");

const { DIFF_NONE, DIFF_SOME, DIFF_UNKNOWN } = proto.DiffResponse.DiffChanges;

function diffResponse(changes, { deleteFirst = false, detailedDiff = true, diffUnknown }) {
  const response = new proto.DiffResponse();
  if (changes.length === 0) return response.setChanges(DIFF_NONE);
  response.setDeletebeforereplace(deleteFirst);
  if (diffUnknown) return response.setChanges(DIFF_UNKNOWN);

  const topKeys = (list) => [...new Set(list.map(({ path }) => path[0]))];
  response.setChanges(DIFF_SOME).setDiffsList(topKeys(changes));
  if (!detailedDiff) return response.setReplacesList(topKeys(changes.filter(({ replaces }) => replaces)));
  for (const { path, kind, replaces } of changes) {
    const entry = new proto.PropertyDiff().setKind(proto.PropertyDiff.Kind[replaces ? `${kind}_REPLACE` : kind]);
    response.getDetaileddiffMap().set(formatPath(path), entry);
  }
  return response.setHasdetaileddiff(true);
}

function providerMethods({ plugin, script, store, fault }) {
  let served = plugin;
  let isConfigured = false;

  // As strict as a real provider about a client that skips a step.
  function subject(request) {
    const [, , qualifiedType, ...name] = request.getUrn().split("::");
    const type = qualifiedType.split("$").at(-1);
    if (!isConfigured) throw new Error("the provider is not configured");
    if (!type.startsWith(`${served.name}:`)) throw new Error(`unknown resource type ${type}`);
    return { type, name: name.join("::"), behaviour: script.types[type] ?? {} };
  }

  return {
    getPluginInfo: () => new PluginInfo().setVersion(plugin.version),
    cancel: () => new Empty(),
    checkConfig: (request) => new proto.CheckResponse().setInputs(request.getNews()),
    getSchema: () => new proto.GetSchemaResponse().setSchema(JSON.stringify({ ...served, ...script.schema })),

    parameterize(request) {
      served = { name: request.getValue().getName(), version: request.getValue().getVersion() };
      return new proto.ParameterizeResponse().setName(served.name).setVersion(served.version);
    },

    diffConfig(request) {
      const [old, inputs] = [decode(request.getOlds()), decode(request.getNews())];
      const changes = diff(
        { oldOutputs: old, oldInputs: old, inputs },
        { forceNew: script.configForceNew ?? ["region"] },
      );
      return diffResponse(changes, { detailedDiff: false });
    },

    configure() {
      isConfigured = true;
      const { acceptSecrets = true, supportsPreview = true } = script;
      return new proto.ConfigureResponse().setAcceptsecrets(acceptSecrets).setSupportspreview(supportsPreview);
    },

    check(request) {
      const { name, behaviour } = subject(request);
      const inputs = withAutoName(decode(request.getNews()), decode(request.getOlds()), name, behaviour);
      return new proto.CheckResponse().setInputs(encode(inputs));
    },

    async diff(request) {
      const { behaviour } = subject(request);
      const inputs = decode(request.getNews());
      await fault.diff?.(inputs);
      const old = { oldOutputs: decode(request.getOlds()), oldInputs: decode(request.getOldInputs()) };
      return diffResponse(
        diff({ ...old, inputs, ignoreChanges: request.getIgnorechangesList() }, behaviour),
        behaviour,
      );
    },

    create(request) {
      const { type, name, behaviour } = subject(request);
      const inputs = decode(request.getProperties());
      const id = request.getPreview() ? "" : newId(inputs, name, behaviour);
      if (id && (behaviour.createFails || script.createFails?.includes(name)))
        throw new Error("the cloud refused the create");
      const outputs = outputsOf(inputs, id, behaviour);
      if (id) store.put({ type, id, name, outputs });
      return new proto.CreateResponse().setId(id).setProperties(encode(outputs));
    },

    update(request) {
      const { type, name, behaviour } = subject(request);
      const id = request.getId();
      const outputs = outputsOf(decode(request.getNews()), id, behaviour);
      const response = new proto.UpdateResponse();
      if (request.getPreview()) return response.setProperties(encode(previewOfUpdate(outputs, behaviour)));
      store.put({ type, id, name, outputs });
      return response.setProperties(encode(outputs));
    },

    read(request) {
      const { type, behaviour } = subject(request);
      const record = store.get({ type, id: behaviour.idIgnoresCase ? request.getId().toLowerCase() : request.getId() });
      const response = new proto.ReadResponse();
      if (!record) return response;
      const inputs = inputsOf(record.outputs, decode(request.getInputs()), behaviour);
      return response.setId(record.id).setProperties(encode(record.outputs)).setInputs(encode(inputs));
    },

    delete(request) {
      const { type, name } = subject(request);
      if (script.deleteFails?.includes(name)) throw new Error("the cloud refused the delete");
      store.remove({ type, id: request.getId() });
      return new Empty();
    },
  };
}

module.exports = { providerMethods };
