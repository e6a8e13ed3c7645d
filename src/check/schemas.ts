// The source of schemas/config.json and of two precompiled validators; see scripts/generate.js.
import type { Violation } from "../base/schema/violations.js";
import { choice, closed, DRAFT, list, map, type Schema, text } from "../base/schema/vocabulary.js";
import { type RuleInfo, SEVERITIES } from "./rule.js";

const formatVersion = (what: string): Schema => ({
  ...choice(`The version of the ${what} format.`, [1]),
  errorMessage: "a later format needs a later aclint",
});

/** A later format breaks the schema in many ways, of which its version is the one to tell. */
export function versionFirst(violations: readonly Violation[]): Violation[] {
  return violations.toSorted((a, b) => Number(b.path[0] === "version") - Number(a.path[0] === "version"));
}

// YAML 1.1 reads a bare `off` as false.
const severity = choice("How much a finding matters.", [...SEVERITIES, "off", false]);

const setting = (options: Schema): Schema => ({
  if: { type: "object" },
  then: closed(map("A severity and options.", { severity, options })),
  else: severity,
});

export const optionsSchema = ({ options = {} }: RuleInfo): Schema =>
  closed(map("The rule's options.", options));

/** With no rules to go by, it checks their settings' shape, and leaves their names to the run. */
export function configSchema(known: readonly RuleInfo[] = []): Schema {
  const named = known.flatMap((rule) =>
    [rule.id, rule.name].map(
      (name) => [name, { description: rule.summary, ...setting(optionsSchema(rule)) }] as const,
    ),
  );
  const rules = { $ref: "#/$defs/rules" };
  return {
    $schema: DRAFT,
    title: "aclint configuration",
    ...closed(
      map("Paths are relative to this file.", {
        $schema: text("For editors."),
        version: formatVersion("configuration"),
        extends: text("Another configuration file, which this one is laid over."),
        locked: list("The rules that no setting, ignore, comment or baseline can turn down."),
        include: list("The folders and globs that hold contracts, in place of the default names."),
        ignore: list("What a search leaves out, in the syntax of .gitignore."),
        rules,
        overrides: list(
          "Settings for some files. Later ones win.",
          closed(map("One override.", { files: list("Folders and globs."), rules }, "files", "rules")),
        ),
        schemas: list("JSON Schemas that contracts must also meet."),
        wrappers: closed(
          map("A team's own ways to write a contract in code.", {
            functions: list("Functions whose first argument is a contract."),
            tags: list("Tags of templates that hold a contract in YAML."),
          }),
        ),
        baseline: text("The baseline, if it is not aclint.baseline.json."),
      }),
    ),
    $defs: {
      rules: {
        ...map("Settings by rule id or name.", Object.fromEntries(named)),
        additionalProperties: setting({ type: "object" }),
      },
    },
  };
}

export const BASELINE = closed(
  map(
    "Known findings.",
    {
      version: formatVersion("baseline"),
      files: {
        type: "object",
        additionalProperties: { type: "object", additionalProperties: list("Items.") },
      },
    },
    "version",
    "files",
  ),
);
