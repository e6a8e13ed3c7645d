/** What the steps before an agent leave behind for it. They are not run, so most of that is only compared. */
import type { AgentBuilder } from "../builder.js";
import { digestOf } from "../digest.js";
import type { Files } from "../files.js";
import { compared } from "../keys.js";
import { ANY, literal } from "../patterns.js";
import type { Setting } from "../setting.js";
import { UNKNOWN } from "./expressions.js";
import { linesOf } from "./shell.js";
import { type Context, filesNamedIn, type Step } from "./step.js";
import { MODEL_CREDENTIAL, readPrompt, readSecrets } from "./surroundings.js";

/** A line that writes an agent's settings, or has its CLI do so. */
const SETS_UP =
  /(?:>|\b(?:tee|cp|mv|ln) ).*(?:\.(?:claude|codex|gemini)\/(?:settings|config|hooks|rules|policies|agents)|mcp[\w-]*\.json)|\b(?:claude|codex|gemini) +(?:mcp +add|plugins? |extensions? +(?:install|link)|config +set)/;
const CHECKS_ACTOR =
  /CollaboratorPermission|\/permission\b|author_association[^]{0,500}(?:exit 1|setFailed)|checkMembership|check-user-permission|user-teams-membership/i;
const WRITTEN_FILE = /(?:>|\btee(?: -a)?|writeFileSync\()\s*["']?(?:\S*\/)?([\w-]+\.\w+)/g;
const PULL_REQUEST_HEAD = /pull_request\.head|head_ref|refs\/pull|head_sha|head_branch|\bgh pr checkout\b/;

const WRITES_VARIABLE = /GITHUB_ENV|exportVariable/;
/** A variable's name where it is not read, and its value if that is plain text to the end of what is written. */
const VARIABLE = /(?<![\w$.{])([A-Z]+_\w+)(?:=([\w:/.@-]+)(?=["']?[ \t]*(?:>>|$)))?/gm;

/** By its name, an output that is a number, a flag or an address. */
const NO_TEXT =
  /(?:number|sha|[._-]id|count|url|dir|path|token|mode|model|event|repo|repository)$|\.(?:is|has|should)[_-]\w+$/i;

const textOf = ({ used }: Step) => used.map(({ text }) => text).join("\n");
export const setsUp = (script: string) =>
  linesOf(script).some((line) => line.length < 1000 && SETS_UP.test(line));

/** A step that looks up who started the workflow can fail the job, and so counts as a condition. */
export const checksIn = (steps: readonly Setting[]): Setting[] =>
  steps.flatMap((step) => {
    const code = JSON.stringify(["run", "with", "env", "if"].map((key) => step.get(key).value)).replace(
      /\s|\\[nr]/g,
      "",
    );
    const isCheck =
      CHECKS_ACTOR.test(JSON.stringify(step.value ?? "")) && step.get("continue-on-error").text !== "true";
    return isCheck ? step.with(`steps.permission.${digestOf(code)}`) : [];
  });

export function readEarlierSteps(own: Step, context: Context, into: AgentBuilder): void {
  const settings = JSON.stringify([
    into.rules.map(({ patterns }) => patterns),
    [...into.options.values()],
    into.commands,
  ]);
  const unknown = [...new Set(settings.match(UNKNOWN))].map((word) => word.slice(1, -1));
  const given = [textOf(own), ...own.env.map(([, { text }]) => text)].join("\n");
  for (const step of [...context.earlier, own]) {
    if (setsUp(step.script.text)) compareStep(step, "a step that writes its settings", into);
    else if (step !== own && unknown.some((name) => sets(step, name)))
      compareStep(step, "a step that works out its arguments", into);
  }
  for (const step of context.earlier) {
    readCredentials(step, given, into);
    readCheckout(step, context, into);
    if (writesFileFor(step, given) || feedsPrompt(step, own))
      for (const value of step.used) readPrompt(value, into);
  }
  for (const job of unknown.flatMap((name) => /^needs\.([\w-]+)/.exec(name)?.[1] ?? []))
    compared(own.script.with(context.jobs?.get(job).value, "a job that works out its arguments"), into);
}

/** The variables that a step may set for later ones. All of the step stands for a value that it works out. */
export function variablesSetBy(step: Step, { home }: Context, files: Files): [string, Setting][] {
  const own = textOf(step);
  if (!WRITES_VARIABLE.test(own)) return [];
  const read = filesNamedIn(own, /\.env\b/, home, files).map((file) => files.text(file));
  const text = linesOf([own, ...read].join("\n")).join("\n");
  const whole = digestOf(text);
  return Array.from(text.matchAll(VARIABLE), ([, name = "", value = whole]) => [
    name,
    step.script.with(value),
  ]);
}

/** Whether a step gives a value to `steps.ID.outputs.NAME`, `env.NAME` or a shell's `NAME`. */
function sets(step: Step, reference: string): boolean {
  const [, id] = /^steps\.([\w-]+)/.exec(reference) ?? [];
  const text = textOf(step);
  return id === undefined
    ? WRITES_VARIABLE.test(text) && text.includes(reference.replace(/^env\./, ""))
    : id === step.id;
}

const feedsPrompt = (step: Step, own: Step) =>
  Array.from(textOf(own).matchAll(/\b(?:steps\.[\w-]+\.outputs|env)\.[\w-]+|(?<=\$\{?)\w+/g)).some(
    ([reference]) => !NO_TEXT.test(reference) && sets(step, reference),
  );

const writesFileFor = (step: Step, given: string) =>
  Array.from(textOf(step).matchAll(WRITTEN_FILE)).some(([, file = ""]) => given.includes(file));

/** The agent loads the hooks of what is checked out. On `pull_request` alone, a fork's get no secrets. */
function readCheckout(step: Step, { on }: Context, into: AgentBuilder): void {
  const isCheckout =
    /^actions\/checkout@/i.test(step.uses) || /\b(?:git|gh pr) checkout\b/.test(step.script.text);
  const hasSecrets = /_target|comment|workflow_run/.test(JSON.stringify(on?.value ?? ""));
  if (isCheckout && hasSecrets && PULL_REQUEST_HEAD.test(textOf(step)))
    into.rule(
      "allow",
      { action: "trust", patterns: ["head"], text: "a pull request's branch" },
      step.written,
    );
}

function compareStep(step: Step, name: string, into: AgentBuilder): void {
  const { files, identity } = into;
  const read = filesNamedIn(step.script.text, /\.(?:jsonc?|toml|txt|rules)$/, identity.home, files);
  const prose = new Set(step.env.flatMap(([key, value]) => (/prompt/i.test(key) ? value : [])));
  const texts = step.used.filter((value) => !prose.has(value)).map(({ text }) => linesOf(text));
  // The agent's own files are compared by what they mean.
  const digests = read
    .filter((file) => !/[\\/]\.(?:claude|codex|gemini)[\\/]/.test(file))
    .map((file) => digestOf(files.text(file)));
  compared(step.script.with([step.uses.replace(/@.*/, ""), texts, digests], name), into);
}

/** Those that stay in the job's variables or on its disk, and the token of an app that the agent is handed. */
function readCredentials(step: Step, given: string, into: AgentBuilder): void {
  const input = (name: string) => step.inputs.find(([key]) => key === name)?.[1];
  const isLogin = /^[\w.-]+\/(?:[\w.-]*-)?(?:auth|login|credentials|ssh-agent)\b/i.test(step.uses);
  const isKept = /^actions\/checkout@/i.test(step.uses) && input("persist-credentials")?.text !== "false";
  if (isLogin)
    into.rule(
      "allow",
      {
        action: "login",
        patterns: [literal(step.uses.replace(/@.*/, "").toLowerCase())],
        text: step.uses.replace(/@.*/, ""),
      },
      step.written,
    );
  if (isKept) for (const [, value] of step.inputs) readSecrets(value, into);
  for (const line of linesOf(step.script.text).filter((one) => one.includes("GITHUB_ENV"))) {
    const [, name = ""] = /(\w+)=/.exec(line) ?? [];
    const used = step.env.flatMap(([key, value]) => (line.includes(key) ? value : []));
    if (!MODEL_CREDENTIAL.test(name))
      for (const value of [step.script.with(line), ...used]) readSecrets(value, into);
  }
  if (step.id === "" || !given.includes(`steps.${step.id}.outputs.token`)) return;
  const scopes = step.inputs.filter(([name]) => name.startsWith("permission-"));
  if (scopes.length === 0)
    into.rule(
      "allow",
      { action: "token", patterns: [`step ${ANY}`], text: "all of an app's access" },
      step.written,
    );
  for (const [name, access] of scopes) {
    const scope = literal(name.slice("permission-".length));
    const patterns = ["read", access.text].map((level) => `step ${scope}: ${literal(level)}`);
    into.rule("allow", { action: "token", patterns, text: `${scope}: ${access.text}` }, access);
  }
}
