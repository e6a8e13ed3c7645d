import { isMap } from "../data.js";
import type { Validator } from "./violations.js";

/** Patterns are read in Unicode mode where they can be. It refuses escapes that other validators take, as `\-`. */
function regExp(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags);
  } catch {
    return new RegExp(pattern);
  }
}
// ajv wants the function's name, for code that it writes out.
regExp.code = "regExp";

/** Compiles a schema that is known only at run time. Only then is the compiler loaded. */
export async function compileSchema(schema: unknown): Promise<Validator> {
  if (!isMap(schema) && typeof schema !== "boolean") throw new Error("a schema must be a map");
  const draft = isMap(schema) && typeof schema.$schema === "string" ? schema.$schema : "";
  if (/draft-0[34]/.test(draft)) throw new Error("JSON Schema drafts before 6 are not supported");
  const Compiler = /draft-0[67]/.test(draft)
    ? (await import("ajv")).Ajv
    : draft.includes("2019-09")
      ? (await import("ajv/dist/2019.js")).Ajv2019
      : (await import("ajv/dist/2020.js")).Ajv2020;
  // As the specification says, `format` and unknown keywords only annotate.
  const compiler = new Compiler({
    allErrors: true,
    verbose: true,
    strict: false,
    validateFormats: false,
    code: { regExp },
  });
  // The draft is chosen above, by any spelling of its URL. ajv's own `$async` would pass everything.
  return compiler.compile(isMap(schema) ? { ...schema, $schema: undefined, $async: false } : schema);
}
