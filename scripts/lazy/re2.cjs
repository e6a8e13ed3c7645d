// Stands for the RE2 library in the CLI's bundles. Only an expression that calls `matches` needs it.
Object.defineProperty(exports, "RE2JS", { enumerable: true, get: () => require("./re2.cjs").RE2JS });
