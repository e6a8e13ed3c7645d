// Stands for the CEL library in the CLI's bundles. Loading it takes 20 ms, and most runs never need it.
for (const name of ["parse", "Environment", "UnsignedInt"])
  Object.defineProperty(exports, name, { enumerable: true, get: () => require("./cel.cjs")[name] });
