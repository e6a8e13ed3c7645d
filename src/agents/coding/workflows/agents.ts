/** Makes an agent of each step that starts one. */
import { isEndpoint } from "../../harmless.js";
import { AgentBuilder } from "../builder.js";
import { variables } from "../clients/shared.js";
import type { Files } from "../files.js";
import type { Setting } from "../setting.js";
import { OFFICIAL_ACTIONS, CLIS, type Starter } from "./actions.js";
import { readEarlierSteps, variablesSetBy } from "./earlier-steps.js";
import { withoutExpressions } from "./expressions.js";
import { agentsStartedBy } from "./shell.js";
import type { Context, Step } from "./step.js";
import {
  eventsIn,
  MODEL_CREDENTIAL,
  NO_EVENTS,
  readCondition,
  readEvent,
  readPrompt,
  readSecrets,
  readToken,
  readVariable,
} from "./surroundings.js";

/** The variables that an agent itself reads. Any other matters only for the secrets and the text that it holds. */
const AGENTS_VARIABLE =
  /^(?:ANTHROPIC|CLAUDE_CODE|OPENAI|CODEX|GEMINI_(?:SANDBOX|SYSTEM|CLI_(?!VERSION))|GOOGLE_GEMINI)(?!.*PROMPT)/i;

/** gh-aw compiles its agent into this step, whichever engine it has. Its page says the rest. */
const COMPILED: Starter = { id: "gh-aw", name: "The compiled agent", read: () => undefined };

const READS_FILE = /\$\(\s*(?:cat\s+|<\s*)["']?([\w./-]+)["']?\s*\)/g;

export function agentsOfStep(step: Step, context: Context, files: Files): AgentBuilder[] {
  function agentOf({ id, name, read }: Starter, given: Setting): AgentBuilder {
    const identity = { name: `${name} in ${context.job}`, framework: id, home: context.home, at: given.at };
    const agent = new AgentBuilder({ ...identity, role: "workflow", base: NO_EVENTS }, files);
    read(given, agent);
    if (id !== COMPILED.id) {
      readEarlierSteps(step, context, agent);
      for (const [key, value] of context.earlier.flatMap((one) => variablesSetBy(one, context, files)))
        readAgentsVariable(key, value, agent);
      readEnvironment(step, agent);
    }
    for (const [event, filters] of context.on ? eventsIn(context.on) : []) readEvent(event, filters, agent);
    for (const condition of context.conditions) readCondition(condition, agent);
    if (context.permissions) readToken(context.permissions, agent);
    return agent;
  }

  if (step.id === "agentic_execution") return [agentOf(COMPILED, step.written.get("id"))];
  const action = OFFICIAL_ACTIONS.find(([name]) => name.test(step.uses))?.[1];
  if (action) {
    const plain = (input: Setting) =>
      typeof input.value === "string" ? input.with(withoutExpressions(input.value)) : input;
    return [
      agentOf(
        action,
        step.written.get("uses").withEntries(step.inputs.map(([name, input]) => [name, plain(input)])),
      ),
    ];
  }
  const known = new Map(step.env.map(([name, { text }]) => [name, [withoutExpressions(text)]]));
  // `$(cat tools.txt)` is read as a variable that holds the file.
  const script = withoutExpressions(step.script.text).replace(READS_FILE, (whole, path: string) => {
    const file = files.find(context.home, path);
    const name = `file_${known.size}`;
    if (file) known.set(name, [files.text(file).trim()]);
    return file ? `\${${name}}` : whole;
  });
  const exported = new Map<string, string>();
  return agentsStartedBy(script, known, exported).map(({ program, args }) => {
    const agent = agentOf(CLIS[program], step.script.with(args));
    for (const [name, value] of exported) readAgentsVariable(name, step.script.with(value), agent);
    return agent;
  });
}

function readEnvironment({ inputs, env, script, used }: Step, into: AgentBuilder): void {
  const isForModel = (key: string) =>
    MODEL_CREDENTIAL.test(key) || (AGENTS_VARIABLE.test(key) && isEndpoint(key));
  for (const [key, value] of [...inputs, ...env, ["run", script] as const])
    if (!isForModel(key)) readSecrets(value, into);
  for (const value of used) readPrompt(value, into);
  for (const [key, value] of env) {
    readVariable(value, into);
    readAgentsVariable(key, value, into);
  }
}

export function readAgentsVariable(name: string, value: Setting, into: AgentBuilder): void {
  if (AGENTS_VARIABLE.test(name) && !MODEL_CREDENTIAL.test(name))
    variables(value.with({ [name]: value.value }, "env"), into);
}
