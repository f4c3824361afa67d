// Runs a server of the testbed in a thread of its own, since some tests wait for a CLI synchronously.
const { once } = require("node:events");
const { Worker, parentPort, workerData } = require("node:worker_threads");

/** `file` calls this as it loads. It gives a function that starts the thread once, and resolves to the server's port. */
exports.serverThread = (file, createServer) => {
  if (workerData === file) {
    const server = createServer().listen(0, "127.0.0.1", () => parentPort.postMessage(server.address().port));
  }
  let port;
  async function start() {
    const worker = new Worker(file, { workerData: file, execArgv: [] });
    const [listensOn] = await once(worker, "message");
    worker.unref();
    return listensOn;
  }
  return () => (port ??= start());
};
