// Writes schemas/*.json and the precompiled validators from the schemas in src/.
import Ajv from "ajv/dist/2020.js";
import standalone from "ajv/dist/standalone/index.js";
import { build } from "esbuild";
import { mkdirSync, writeFileSync } from "node:fs";
import { COMMON_OPTIONS } from "./esbuild-options.js";

async function bundle(options) {
  const { outputFiles } = await build({ ...options, bundle: true, format: "esm", write: false });
  return outputFiles[0].text;
}

async function importSource(file) {
  return import(
    `data:text/javascript,${encodeURIComponent(await bundle({ ...COMMON_OPTIONS, entryPoints: [file] }))}`
  );
}

/** Descriptions are for editors; the validators need not carry them. */
const undescribed = (schema) =>
  JSON.parse(JSON.stringify(schema), (key, value) =>
    key === "description" && typeof value === "string" ? undefined : value,
  );

async function precompile(file, schemas) {
  const ajv = new Ajv({ allErrors: true, verbose: true, strict: false, code: { source: true, esm: true } });
  for (const [name, schema] of Object.entries(schemas)) ajv.addSchema(undescribed(schema), name);
  const contents = standalone(ajv, Object.fromEntries(Object.keys(schemas).map((name) => [name, name])));
  // ajv's ES modules still `require` its helpers, so they are bundled in.
  writeFileSync(file, await bundle({ stdin: { contents, resolveDir: "." } }));
}

const { publishedSchemas, VERSION_1, COMMON, ONLY_1_1, ONLY_1_2, WITH_TABLE } =
  await importSource("src/contract/schemas.ts");
await precompile("src/contract/validators.generated.js", {
  VERSION_1,
  COMMON,
  ONLY_1_1,
  ONLY_1_2,
  WITH_TABLE,
});

const { configSchema, BASELINE } = await importSource("src/check/schemas.ts");
await precompile("src/check/validators.generated.js", { CONFIG: configSchema(), BASELINE });

const { TRACE_LINE, CHAIN_LINK, AUDIT_ENTRY, AUDIT_OUTCOME } = await importSource(
  "src/enforce/audit/schemas.ts",
);
await precompile("src/enforce/audit/validators.generated.js", {
  TRACE_LINE,
  CHAIN_LINK,
  AUDIT_ENTRY,
  AUDIT_OUTCOME,
});

const { STORED_REQUEST } = await importSource("src/enforce/requests/schemas.ts");
await precompile("src/enforce/requests/validators.generated.js", { STORED_REQUEST });

// The rules import the validators, so they can be loaded only now.
const { RULES } = await importSource("rules/index.ts");
mkdirSync("schemas", { recursive: true });
for (const [name, schema] of Object.entries({ ...publishedSchemas(), "config.json": configSchema(RULES) })) {
  writeFileSync(`schemas/${name}`, `${JSON.stringify(schema, null, 2)}\n`);
}
