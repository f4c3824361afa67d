// A "database" that is a directory of real rows. As with a managed one, a new region means a new, empty database.
const pulumi = require("@pulumi/pulumi");

const provider = {
  async create(inputs) {
    const directory = require("node:path").resolve("data", inputs.region);
    require("node:fs").mkdirSync(directory, { recursive: true });
    require("node:fs").writeFileSync(`${directory}/orders.csv`, "");
    return { id: directory, outs: { ...inputs, directory } };
  },
  async diff(_id, olds, news) {
    const moved = olds.region !== news.region;
    return { changes: moved, replaces: moved ? ["region"] : [] };
  },
  async delete(directory) {
    require("node:fs").rmSync(directory, { recursive: true });
  },
};

class Database extends pulumi.dynamic.Resource {
  constructor(name, inputs) {
    super(provider, name, { ...inputs, directory: undefined }, {}, "demo", "Database");
  }
}

exports.directory = new Database("orders-db", { region: "eu-west-1" }).directory;
