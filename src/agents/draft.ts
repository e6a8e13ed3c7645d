import { printable, shorten } from "../base/text/escape.js";
import type { Version } from "../contract/model.js";
import { read } from "../contract/read.js";
import { scalar } from "../contract/starter.js";
import { yamlScalar } from "../base/source/scalars.js";
import { confinementsOf } from "./confinement.js";
import type { ToolList } from "./listed.js";
import type { Stake, Tool } from "./model.js";
import { proposalsFor } from "./proposals.js";

export interface DraftOptions {
  readonly name: string;
  readonly domain?: string;
  readonly version: Exclude<Version, "1">;
  /** From the contract's folder, as the list's files are. */
  readonly sources: readonly string[];
}

/** YAML takes no longer key unless it is marked with `?`. */
const MAX_PLAIN_KEY_LENGTH = 1000;

/** A provisional contract that binds each tool. Reads become permissions, and all else side effects. */
export function draft(
  tools: readonly Tool[],
  open: ToolList["open"],
  { name, domain, version, sources }: DraftOptions,
): string {
  const rows = proposalsFor(tools, read({ system: { name } }));
  const reads = rows.filter(({ tool }) => tool.effect === "read");
  const changes = rows.filter(({ tool }) => tool.effect !== "read");
  const held = rows.filter(({ needsApproval }) => needsApproval);
  const risk = changes.some(({ needsApproval }) => needsApproval)
    ? "high"
    : changes.length > 0
      ? "medium"
      : "low";

  return [
    "# What this agent may do, drafted from its tools. Whatever is not declared here is denied.",
    `version: ${version}`,
    "provisional: true # Delete this line once a person has reviewed the contract.",
    `system:\n  name: ${scalar(name)}`,
    ...(domain === undefined ? [] : [`domain: ${scalar(domain)}`]),
    "",
    "# When it runs (request-response, scheduled or persistent), and who starts it.",
    "lifecycle:\n  mode: request-response\n  initiation: human-only",
    ...section("Tools that only read.", "permissions", reads, ({ action }) => action),
    ...section("Tools that change things, or may.", "side_effects", changes, ({ tool, resource, verb }) => {
      const marked = tool.effect === "destructive" ? ", irreversible: true" : "";
      return `{ type: ${yamlScalar(verb)}, resource: ${yamlScalar(resource)}${marked} }`;
    }),
    ...section("What waits for a person.", "approvals", held, ({ action }) => `action: ${action}`),
    "",
    `observability:\n  level: audit\nrisk:\n  level: ${risk}`,
    "",
    "# The action that each tool performs. Write false in place of an action to refuse the tool.",
    "x-aclint:\n  sources:",
    ...sources.map((source) => `    - ${yamlScalar(source)}`),
    ...open.map(
      ({ file, line, reason }) => `  ${comment(`There may be more at ${file}:${line}: ${reason}`)}`,
    ),
    rows.length > 0 ? "  tools:" : "  tools: {}",
    ...rows.flatMap(({ tool, action, stake, namesakes }) => {
      const key = yamlScalar(tool.name);
      const written = key.length > MAX_PLAIN_KEY_LENGTH ? `? ${key}\n    ` : key;
      const allowIf = confinementsOf(namesakes)
        .map(({ test }) => test)
        .join(" && ")
        .replaceAll("'", "''");
      const offer = `    # ${printable(`To confine it, write ${key}: { action: ${action}, allow_if: '${allowIf}' }`)}`;
      return [`    ${written}: ${action} ${comment(evidenceOf(tool, stake))}`, ...(allowIf ? [offer] : [])];
    }),
    "",
  ].join("\n");
}

function section<Row>(
  about: string,
  key: string,
  rows: readonly Row[],
  item: (row: Row) => string,
): string[] {
  return [
    "",
    `# ${about}`,
    rows.length > 0 ? `${key}:` : `${key}: []`,
    ...rows.map((row) => `  - ${item(row)}`),
  ];
}

function evidenceOf(
  { effect, evidence = "nothing says what it does", approval }: Tool,
  stake?: Stake,
): string {
  return [`${effect}: ${evidence}`, stake, approval && `held by ${approval}`].filter(Boolean).join("; ");
}

const comment = (text: string) => `# ${printable(shorten(text, 300))}`;
