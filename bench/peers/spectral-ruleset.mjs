// The schema, precompiled because Spectral's own `schema` function compiles it for each file, and two rules.
import { pattern, truthy } from "@stoplight/spectral-functions";
import { createRequire } from "module";

// Required at run time, or Spectral would bundle the validator again on every start.
const validate = createRequire(`${process.cwd()}/`)("./validator.cjs");

function precompiledSchema(contract) {
  if (validate(contract)) return [];
  return validate.errors.map(({ message, instancePath }) => ({
    message,
    path: instancePath.split("/").slice(1),
  }));
}

export default {
  rules: {
    schema: { given: "$", severity: "error", resolved: false, then: { function: precompiledSchema } },
    "vague-idle-behavior": {
      given: "$.lifecycle.idle_behavior",
      resolved: false,
      then: {
        function: pattern,
        functionOptions: { notMatch: "/\\b(anything|whatever|all|unlimited|any task)\\b/i" },
      },
    },
    "has-observability": { given: "$", resolved: false, then: { field: "observability", function: truthy } },
  },
};
