// Inputs that would show up a limit that is slow to refuse, or a cost that is not linear.
const HEAD = "version: 1.2\nworkflow: a\nlifecycle: {mode: request-response}\n";
const MIB = 2 ** 20;
const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");
const laughs = (wrap) =>
  `a0: &a0 {k: v}\n${lines(30, (level) => `a${level + 1}: &a${level + 1} ${wrap(`*a${level}, *a${level}`)}`)}`;

export const PAST_LIMITS = [
  { name: "a file over 2 MiB", file: "a.yaml", text: `a: ${"b".repeat(2 * MIB)}`, refusal: "2 MiB" },
  { name: "a million levels of YAML", file: "a.yaml", text: "[".repeat(MIB), refusal: "100 levels" },
  { name: "a million levels of JSON", file: "a.json", text: "[".repeat(MIB), refusal: "100 levels" },
  {
    name: "half a million levels of dashes",
    file: "a.yaml",
    text: "- ".repeat(MIB / 2),
    refusal: "100 levels",
  },
  {
    name: "a billion nodes by aliases",
    file: "a.yaml",
    text: laughs((both) => `[${both}]`),
    refusal: "100000 nodes",
  },
  {
    name: "a billion nodes by merges",
    file: "a.yaml",
    text: laughs((both) => `{<<: [${both}]}`),
    refusal: "100000 nodes",
  },
  {
    name: "a gigabyte of text by aliases",
    file: "a.yaml",
    text: `a: &a ${"b".repeat(MIB)}\nb: [${"*a,".repeat(1000)}]`,
    refusal: "100000 nodes",
  },
  {
    name: "a million items of YAML",
    file: "a.yaml",
    text: `[${"x,".repeat(MIB - 1)}]`,
    refusal: "250000 YAML tokens",
  },
  {
    name: "two million commas",
    file: "a.yaml",
    text: `[${",".repeat(2 * MIB - 2)}]`,
    refusal: "250000 YAML tokens",
  },
  { name: "an alias cycle", file: "a.yaml", text: "a: &a {<<: *a}", refusal: "inside its own anchor" },
];

const permissions = (count, verb) => `permissions:\n${lines(count, (index) => `  - r${index}:${verb}`)}`;
const approvals = (count, rest) =>
  `approvals:\n${lines(count, (index) => `  - {action: r${index}:${rest}}`)}`;
const traceLine = JSON.stringify({
  action_name: "r0:read",
  action_type: "permission",
  contract_field_reference: "permissions",
  declared: true,
  hash_of_contract: "a".repeat(64),
  node_id: null,
  reason: "declared",
  result: "allowed",
  timestamp: "2026-01-01T00:00:00+00:00",
});

/** Each gives the files for a size, and the command to run on them. */
export const GROWING = [
  {
    name: "keys in a map",
    expected: /no findings/,
    size: 7000,
    args: ["a.yaml"],
    files: (count) => ({ "a.yaml": HEAD + lines(count, (index) => `key${index}: value`) }),
  },
  {
    name: "permissions against approvals",
    expected: /no findings/,
    size: 2000,
    args: ["a.yaml"],
    files: (count) => ({ "a.yaml": HEAD + permissions(count, "read") + approvals(count, "read") }),
  },
  {
    name: "findings in a file",
    expected: /checked: \d+ warnings/,
    size: 2000,
    args: ["a.yaml"],
    files: (count) => ({ "a.yaml": HEAD + permissions(count, "write") + approvals(count, "wirte") }),
  },
  {
    name: "changes in a diff",
    expected: /Authority changes: \d+ widen/,
    size: 1500,
    args: ["diff", "a.yaml", "b.yaml"],
    files: (count) => ({
      "a.yaml": HEAD + permissions(count, "pay") + approvals(count, "pay, condition: amount > 1"),
      "b.yaml": HEAD + permissions(count, "pay") + approvals(count, "pay, condition: amount > 2"),
    }),
  },
  {
    name: "lines in a trace",
    expected: /in \d[\d,]* entr/,
    size: 20_000,
    args: ["trace", "a.jsonl", "--contract", "a.yaml"],
    files: (count) => ({ "a.yaml": HEAD + permissions(1, "read"), "a.jsonl": lines(count, () => traceLine) }),
  },
];
