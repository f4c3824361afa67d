const pulumi = require("@pulumi/pulumi");

// Stands in for a DNS resolver endpoint: any change to its addresses, even of their order, replaces it.
const provider = {
  async create(inputs) {
    return { id: `endpoint-${Date.now()}`, outs: inputs };
  },
  async diff(id, olds, news) {
    const subnets = ({ ipAddresses }) => ipAddresses.map(({ subnetId }) => subnetId).join();
    const changes = subnets(olds) !== subnets(news);
    return { changes, replaces: changes ? ["ipAddresses"] : [] };
  },
};

class ResolverEndpoint extends pulumi.dynamic.Resource {
  constructor(name, inputs) {
    super(provider, name, inputs);
  }
}

// Stands in for a Python set or a Go map. Python takes a set's order from this variable.
function lookUpSubnets() {
  return process.env.PYTHONHASHSEED % 2 === 0 ? ["subnet-b", "subnet-a"] : ["subnet-a", "subnet-b"];
}

new ResolverEndpoint("resolver", {
  ipAddresses: lookUpSubnets().map((subnetId) => ({ subnetId })),
});
