// Stands for picomatch in the CLI's bundles, so that a run with no globs does not set it up.
const load = () => require("../../node_modules/picomatch/index.js");
module.exports = Object.assign((...args) => load()(...args), { scan: (...args) => load().scan(...args) });
