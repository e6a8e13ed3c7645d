// Stands for Babel's parser in the CLI's bundles. Only code needs it.
exports.parse = (text, options) => require("./babel.cjs").parse(text, options);
