// Stands for `ignore` in the CLI's bundles, so that a run with no patterns does not set it up.
module.exports = (options) => require("../../node_modules/ignore/index.js")(options);
