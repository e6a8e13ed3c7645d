/** The options of an agent: those of the calls that make it, of those that run it, and of those that change it. */
import { isHarmless } from "../../harmless.js";
import type { Options } from "../../model.js";
import type { AgentEntry } from "../agent-index.js";
import { eachNow, when } from "../evaluate/branches.js";
import { entriesOf, stringsOf } from "../evaluate/members.js";
import { beyond } from "../evaluate/predicates.js";
import {
  type Call,
  chainOf,
  type Dict,
  listOf,
  literalAt,
  NOTHING,
  optionsOf,
  union,
  type Value,
} from "../evaluate/values.js";
import { type Attachment, type Framework, receiverOf } from "../framework.js";
import { type Matched, recognise } from "../recognise.js";
import type { Describer } from "./describer.js";
import { mergedOptions } from "../../merged-options.js";
import { variantsOf } from "./variants.js";
import { outlineOf } from "./outline.js";
import { isAmong, Sorter } from "./sorter.js";

const RUNS =
  /^a?(?:run|invoke|stream|generate|kickoff|iter|query|chat|batch|start|serve|resume|network|with_?config|Runner|RealtimeSession|InMemoryRunner)/;
/** Methods that read an agent, or open and close it. Any other may change what it can do. */
const LEAVES_AS_IT_IS =
  /^_*a?(?:get|list|is|has|to|as|print|log|send|notify|read|call|close|connect|stop|cleanup|enter|exit|on$|off$|emit|draw|visualize|save|train|test|replay|update_?state|info|debug|warn|error)/;

export const isRun = ({ name }: Call) => RUNS.test(name);

function optionsOfMaker(maker: Call | Dict, attachment: Matched<Attachment>, describer: Describer): Options {
  const { framework, call, settings = maker, positional = [], implied, isModelCall } = attachment;
  const understood = `${framework.options?.understood ?? ""} ${attachment.understood ?? ""}`;
  const sorter = new Sorter({ ...framework.options, understood, positional })
    .addAll(settings)
    .addImplied(implied, maker);
  if (isModelCall) sorter.addModel(receiverOf(call), call);
  else if (maker === call && !/^(?:create|clone)$/.test(call.name))
    sorter.addImplied({ class: literalAt(call, call.name) }, call);
  return sorter.describe(describer);
}

function optionsOfRun(call: Call, maker: Call | Dict, framework: Framework, describer: Describer): Options {
  const { runArguments = call.source.isPython ? ["prompt", "config"] : ["prompt"] } = framework;
  // `new RealtimeSession(agent, options)` takes no prompt.
  const given = /^[A-Z]/.test(call.name) ? [] : runArguments;
  const understood = recognise(call).attachments.length > 0 ? framework.options?.understood : "";
  return new Sorter({
    understood: `${understood ?? ""} agent starting_agent`,
    harmless: framework.options?.harmless,
    positional: chainOf(call).indexOf(maker as Call) > 0 ? given : ["agent", ...given],
  })
    .addAll(call)
    .describe(describer);
}

/** The functions and settings that some code uses, and whose names say that they allow or refuse. */
function safeguardsIn(code: Value, wrappers = 3): Value {
  const functions = optionsOf(code).filter((known) => known.kind === "function");
  const found = functions.flatMap(({ node, lookup }) =>
    outlineOf(node).uses.flatMap(([name = ""]) => {
      if (/allow|denied|deny|disabled|permi|read_?only/i.test(name)) return lookup(name) ?? [];
      // withTracing(async (request) => …)
      const isWrapped = wrappers > 0 && /^(?:handler|fn|func|f|callback|next)$/.test(name);
      return isWrapped ? safeguardsIn(lookup(name) ?? NOTHING, wrappers - 1) : [];
    }),
  );
  return union(found);
}

/** `app.add_provider(…)` is one option, under the name of the method. */
function optionsOfChanges({ calls, framework }: AgentEntry, describer: Describer): Options {
  const sorter = new Sorter();
  for (const [call, maker] of calls) {
    const { tools, toolsets, attachments, openings } = recognise(call);
    for (const { checks = NOTHING } of attachments)
      sorter.addImplied({ "permission checks": safeguardsIn(checks) }, call);
    if (isRun(call) || tools.length + toolsets.length + attachments.length + openings.length > 0) continue;
    if (
      LEAVES_AS_IT_IS.test(call.name) ||
      isHarmless(call.name) ||
      isAmong(framework.options?.harmless, call.name)
    )
      continue;
    const given = listOf([...call.args, call.keywords ?? NOTHING, call.decorates ?? NOTHING]);
    sorter.addImplied({ [call.name]: when(beyond(maker.madeOn, call.madeOn), given) }, call);
  }
  return sorter.describe(describer);
}

/** The approval of a tool that is not listed, such as a server's, cannot be told with that tool. */
function approvalsOfUnlisted({ makers, tools, open }: AgentEntry, describer: Describer): Options {
  const listed = new Set(tools.map(({ target }) => target.tool.name));
  const sorter = new Sorter();
  for (const [maker, { approvals = NOTHING }] of makers) {
    const forAll = eachNow(approvals, (known) => (known.kind === "dict" ? NOTHING : known));
    if (open.length > 0) sorter.addImplied({ approval: forAll }, maker);
    for (const { key, value } of entriesOf(approvals))
      for (const name of stringsOf(key))
        if (!listed.has(name.value)) sorter.addImplied({ [`approval of ${name.value}`]: value }, name);
  }
  return sorter.describe(describer);
}

export function optionsOfAgent(agent: AgentEntry, describer: Describer): Options {
  const { makers, calls, framework, strangers, at } = agent;
  const runs = variantsOf(
    [...calls].filter(([call]) => isRun(call)),
    ([call]) => [call],
  ).map(([call, maker]) => optionsOfRun(call, maker, framework, describer));
  const own = mergedOptions(
    variantsOf([...makers], ([maker]) => [maker]).map(([maker, attachment]) =>
      optionsOfMaker(maker, attachment, describer),
    ),
  );
  const handoffs = new Sorter().addImplied({ handoffs: union(strangers) }, at).describe(describer);
  const ofRuns = Array.from(
    mergedOptions(runs),
    ([name, option]) => [own.has(name) ? `${name} of a run` : name, option] as const,
  );
  return new Map([
    ...own,
    ...ofRuns,
    ...approvalsOfUnlisted(agent, describer),
    ...optionsOfChanges(agent, describer),
    ...handoffs,
  ]);
}
