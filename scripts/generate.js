// Writes schemas/*.json and the precompiled validators from the schemas in src/.
import Ajv from "ajv/dist/2020.js";
import standalone from "ajv/dist/standalone/index.js";
import { build } from "esbuild";
import { mkdirSync, writeFileSync } from "node:fs";

async function bundle(options) {
  const { outputFiles } = await build({ ...options, bundle: true, format: "esm", write: false });
  return outputFiles[0].text;
}

async function importSource(file) {
  return import(`data:text/javascript,${encodeURIComponent(await bundle({ entryPoints: [file] }))}`);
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

const { publishedSchemas, VERSION_1, COMMON, ONLY_1_1, ONLY_1_2 } =
  await importSource("src/contract/schemas.ts");
await precompile("src/contract/validators.generated.js", { VERSION_1, COMMON, ONLY_1_1, ONLY_1_2 });

mkdirSync("schemas", { recursive: true });
for (const [name, schema] of Object.entries(publishedSchemas())) {
  writeFileSync(`schemas/${name}`, `${JSON.stringify(schema, null, 2)}\n`);
}
