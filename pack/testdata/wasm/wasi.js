// Runs a wasip1 program under Node, with the current folder as its root.
const { WASI } = require("node:wasi");
const wasi = new WASI({ version: "preview1", args: process.argv.slice(2), preopens: { "/": "." } });
const program = new WebAssembly.Module(require("node:fs").readFileSync(process.argv[2]));
wasi.start(new WebAssembly.Instance(program, { wasi_snapshot_preview1: wasi.wasiImport }));
