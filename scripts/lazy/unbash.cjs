// Stands for the shell parser in the CLI's bundles. Only a server that a shell starts needs it.
for (const name of ["parse", "forEachChild"])
  exports[name] = (...args) => require("./unbash.cjs")[name](...args);
