// The fake cloud: one file per resource, so that providers and tests can work on it at once.
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");

/** Holds records of `{ type, id, name, outputs }`. */
class Store {
  constructor(dir) {
    this.dir = dir;
  }

  all() {
    return fs.readdirSync(this.dir).map((name) => read(path.join(this.dir, name)));
  }

  get(resource) {
    return fs.existsSync(this.#file(resource)) ? read(this.#file(resource)) : undefined;
  }

  put(record) {
    fs.writeFileSync(this.#file(record), JSON.stringify(record));
  }

  remove(resource) {
    fs.rmSync(this.#file(resource), { force: true });
  }

  #file({ type, id }) {
    return path.join(this.dir, createHash("sha256").update(`${type} ${id}`).digest("hex"));
  }
}

const read = (file) => JSON.parse(fs.readFileSync(file, "utf8"));

module.exports = { Store };
