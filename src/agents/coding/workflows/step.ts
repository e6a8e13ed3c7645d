import { escapeRegExp } from "../../../base/text/escape.js";
import type { Files } from "../files.js";
import type { Setting } from "../setting.js";
import { expanded, type Values } from "./expressions.js";

/** What holds at a step, from all that encloses it. */
export interface Context extends Values {
  /** The folder that holds `.github`. */
  readonly home: string;
  /** The job that was started, and its file: `the job triage of issues.yml`. */
  readonly job: string;
  readonly on?: Setting;
  readonly permissions?: Setting;
  readonly conditions: readonly Setting[];
  /** The steps of the job so far, with those of its composite actions. */
  readonly earlier: Step[];
  /** The workflow's jobs, by their ids. */
  readonly jobs?: Setting;
  /** The files that led here. */
  readonly callers: readonly string[];
}

/** The name of an agent or of a variable that steers one, or an escape that may spell one. */
export const MENTIONS_AGENT =
  /claude|codex|gemini|(?:anthropic|openai)_(?!api_key)|agentic_execution|\\(?:x|u00)[67]/i;

const PATH = /[\w.][\w./-]{0,200}/g;

/** The files of the repository that some text names, and whose names have one of some endings. */
export const filesNamedIn = (text: string, ending: RegExp, home: string, files: Files) =>
  [...new Set(text.match(PATH))].flatMap((path) => (ending.test(path) ? (files.find(home, path) ?? []) : []));

/** The text of each shell script that is named, and that may start an agent. */
export const agentScriptsIn = (text: string, home: string, files: Files) =>
  filesNamedIn(text, /\.(?:ba)?sh$/, home, files)
    .map((file) => files.text(file))
    .filter((script) => MENTIONS_AGENT.test(script));

/** One step of a job, with the values that the workflow itself gives put in. */
export class Step {
  readonly inputs: readonly (readonly [string, Setting])[];
  readonly env: readonly (readonly [string, Setting])[];
  /** Its `run`, and then the repository's scripts that this calls. */
  readonly script: Setting;
  #used: Setting[] | undefined;

  constructor(
    readonly written: Setting,
    context: Context,
    files: Files,
  ) {
    this.inputs = written
      .get("with")
      .entries.map(([name, value]) => [name.toLowerCase(), expanded(value, context)]);
    this.env = [...context.values].flatMap(([name, value]) =>
      name.startsWith("env.") ? [[value.name.replace(/.*\./, ""), value] as const] : [],
    );
    const run = expanded(written.get("run"), context);
    this.script = run.with(
      [run.text, ...agentScriptsIn(run.text, context.home, files)].join("\n").replaceAll("\r\n", "\n"),
    );
  }

  get id(): string {
    return this.written.get("id").text;
  }

  get uses(): string {
    return this.written.get("uses").text.trim();
  }

  /** Its script or its inputs, and the variables that those use. Each later agent asks again, so it is kept. */
  get used(): readonly Setting[] {
    return (this.#used ??= this.#findUsed());
  }

  #findUsed(): Setting[] {
    const own = [this.script, ...this.inputs.map(([, input]) => input)];
    const isUsed = (name: string) => {
      const use = new RegExp(String.raw`(?:\$\{?|\benv\.)${escapeRegExp(name)}\b`);
      return own.some(({ text }) => use.test(text));
    };
    return [...own, ...this.env.flatMap(([name, value]) => (isUsed(name) ? value : []))];
  }
}
