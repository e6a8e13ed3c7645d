/** Finds an agent's CLI in the script of a `run` step. */
import { forEachChild, parse, type SyntaxNode } from "unbash";
import { unknownOf } from "./expressions.js";

export type Program = "claude" | "codex" | "gemini";

const PROGRAMS: readonly (readonly [Program, RegExp, starts: (args: readonly string[]) => boolean])[] = [
  ["claude", /^(?:(?:.*\/)?claude|@anthropic-ai\/claude-code(?:@.*)?)$/, (args) => !isErrand(args)],
  [
    "codex",
    /^(?:(?:.*\/)?codex|@openai\/codex(?:@.*)?)$/,
    (args) => args.some((arg) => /^(?:e|exec|review)$/.test(arg)),
  ],
  ["gemini", /^(?:(?:.*\/)?gemini|@google\/gemini-cli(?:@.*)?)$/, (args) => !isErrand(args)],
];

/** It only prints something, or sets the CLI up. */
const isErrand = ([first = ""]: readonly string[]) =>
  /^(?:--version|-v|--help|-h|install|update|doctor|auth|config|mcp|plugins?|extensions?|skills|setup-token)$/.test(
    first,
  );

const LAUNCHER =
  /^(?:(?:.*\/)?(?:npx|bunx|pnpx|pnpm|npm|yarn|bun|dlx|exec|x|run|env|sudo|timeout|time|nice|nohup|stdbuf|xargs|uvx?|mise)|-.*|\w+=.*|\d+\w?|‹.*›)$/s;
const SHELL = /^(?:.*\/)?(?:bash|sh|zsh|su|runuser|script|eval|awf)$/;
const VARIABLE = /\$\{(\w+)(?:\[[@*]\])?\}|\$(\w+)/g;

/** Each start of an agent, with its arguments. `variables` gains what the script assigns, and `exported` what it passes to programs. */
export function agentsStartedBy(
  script: string,
  variables: Map<string, string[]>,
  exported: Map<string, string>,
): { program: Program; args: string[] }[] {
  const found: { program: Program; args: string[] }[] = [];
  const valuesOf = (name: string) => variables.get(name) ?? [unknownOf(name)];
  function expand({ text, value }: { text: string; value: string }): string[] {
    const [whole, braced, bare] = new RegExp(VARIABLE.source).exec(value) ?? [];
    if (whole === value && !text.startsWith("'"))
      return valuesOf(braced ?? bare ?? "").flatMap((one) => (text.startsWith('"') ? one : wordsOf(one)));
    return [
      value
        .replace(VARIABLE, (_, a?: string, b?: string) => valuesOf(a ?? b ?? "").join(" "))
        .slice(0, MAX_WORD),
    ];
  }
  function visit(node: SyntaxNode): void {
    if (node.type === "Assignment") {
      const values =
        node.value.type === "Word" ? [expand(node.value).join(" ")] : node.value.elements.flatMap(expand);
      // Which branch runs is not known, so a variable keeps its earlier values, unless the new one is made of them.
      const isMadeOfItself =
        node.value.type === "Word" && new RegExp(`\\$\\{?${node.name}\\b`).test(node.value.text);
      const earlier = isMadeOfItself ? [] : (variables.get(node.name) ?? []);
      variables.set(node.name, [...earlier, ...values].slice(0, MAX_WORDS));
    }
    forEachChild(node, visit);
    if (node.type !== "Command" || !node.name) return;
    const words = [node.name, ...node.args].flatMap((word) =>
      word.type === "Word" ? expand(word) : word.text,
    );
    // A launcher's option may take a value, as in `sudo -u runner`.
    const isValue = (word: string, index: number) =>
      /^-\w$/.test(words[index - 1] ?? "") && !PROGRAMS.some(([, name]) => name.test(word));
    const start = words.findIndex((word, index) => !LAUNCHER.test(word) && !isValue(word, index));
    // `A=1 claude`, `export A=1` and `export A`.
    for (const part of [...node.prefix, ...(words[0] === "export" ? node.args : [])]) {
      const name = part.type === "Assignment" ? part.name : part.type === "Word" ? part.value : undefined;
      if (name !== undefined && variables.has(name)) exported.set(name, valuesOf(name).join(" "));
    }
    // `env A=1 claude`.
    for (const word of words.slice(0, start)) {
      const [, name, value = ""] = /^(\w+)=(.*)/s.exec(word) ?? [];
      if (name !== undefined) exported.set(name, value);
    }
    const isWrapped =
      SHELL.test(words[start] ?? "") || /^docker (?:run|exec)$/.test(words.slice(start, start + 2).join(" "));
    for (const [program, name, starts] of PROGRAMS) {
      const at = isWrapped ? words.findIndex((word) => name.test(word)) : start;
      const args = words.slice(at + 1);
      if (name.test(words[at] ?? "") && starts(args)) found.push({ program, args });
    }
    // `bash -c "claude -p …"`. The inner script is shorter than this one, so this ends.
    if (isWrapped)
      for (const word of words.filter((one) => /\s/.test(one) && one.length < script.length))
        found.push(...agentsStartedBy(word, variables, exported));
  }
  if (/claude|codex|gemini/.test(script)) visit(parse(script));
  return found;
}

/** A script can double a variable on every line. */
const [MAX_WORD, MAX_WORDS] = [100_000, 1000];

/** The words of an input such as `claude_args`. No shell reads it, so brackets and line breaks are plain text. */
export const wordsOf = (text: string) =>
  Array.from(text.replace(/^\s*#.*/gm, "").matchAll(/(?:"(?:[^"\\]|\\[^])*"|'[^']*'|[^\s])+/g), ([word]) =>
    word.replace(
      /"((?:[^"\\]|\\[^])*)"|'([^']*)'/g,
      (_, double?: string, single?: string) => double?.replace(/\\(["\\])/g, "$1") ?? single ?? "",
    ),
  ).filter((word) => word !== "\\");

/** The lines of a script or an input, without its blank ones and its comments. */
export const linesOf = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => /^[^#]/.test(line));
