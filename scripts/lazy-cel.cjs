// Stands for the CEL library in the linter's bundle. Loading it takes 20 ms, and most runs never need it.
exports.parse = (expression) => require("./cel.cjs").parse(expression);
exports.serialize = (ast) => require("./cel.cjs").serialize(ast);
