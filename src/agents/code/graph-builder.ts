/** Turns what the evaluator saw into agents, tools and open places: first what agents are given, then what is only defined. */
import { type AgentEntry, AgentIndex } from "./agent-index.js";
import { branchesOf, when } from "./evaluate/branches.js";
import { elementsOf, option } from "./evaluate/members.js";
import { allOf, and, beyond, TRUE } from "./evaluate/predicates.js";
import type { Run } from "./evaluate/run.js";
import {
  atHand,
  type Call,
  chainOf,
  type Dict,
  type Known,
  NOTHING,
  optionsOf,
  type Origin,
  union,
  type Value,
  codeAt,
} from "./evaluate/values.js";
import { computed } from "./external.js";
import { whenEnabled, whenListed } from "./filters.js";
import {
  type Approval,
  APPROVAL_FLAGS,
  argument,
  callerName,
  type Attachment,
  flagOf,
  type Framework,
  isNamed,
  receiverOf,
} from "./framework.js";
import { OpenIndex } from "./open-index.js";
import { isRun } from "./options/agent-options.js";
import { frameworkOf, type Match, type Matched, recognise } from "./recognise.js";
import { isCopy, type Seen } from "./sightings.js";
import { ToolIndex } from "./tool-index.js";
import { UngivenTools } from "./ungiven-tools.js";
import { DIRECT, type Member, type Route, Unpacker } from "./unpacker.js";

/** What the builder asks of the repository. */
export interface Packages {
  packageOf: (file: string) => string;
  talksToModel: (file: string) => boolean;
}

/** An agent that gets something, and how that call stands to the one that made the agent. */
type Receiver = Pick<Route, "met"> & { readonly agent: AgentEntry; readonly maker?: Call | Dict };

export class GraphBuilder {
  readonly agents: AgentIndex;
  readonly tools = new ToolIndex();
  readonly open: OpenIndex;
  readonly #run: Run;
  readonly #packages: Packages;
  readonly #owned = new Map<Known, Member[]>();
  /** By a schema, the approval that the registry's entry around it asks for. */
  readonly #approvals = new Map<Known, Approval>();

  constructor(run: Run, packages: Packages) {
    this.#run = run;
    this.#packages = packages;
    this.agents = new AgentIndex(packages.packageOf);
    this.open = new OpenIndex(run);
  }

  build(seen: readonly Seen[]): void {
    const recognised: Seen[] = [];
    this.#run.inspectEach(
      seen.filter((value) => !isCopy(value)),
      (value) => {
        const { tools, toolsets, attachments, openings } = recognise(value);
        if (tools.length + toolsets.length + attachments.length > 0) recognised.push(value);
        if (openings.length > 0) this.open.addRecognised(value);
        for (const match of tools)
          for (const owner of optionsOf(match.owner ?? NOTHING)) this.#own(owner, match);
        for (const attachment of attachments)
          if (!attachment.owner && !attachment.isOutputFormat) this.agents.add(attachment);
      },
    );
    this.#run.inspectEach(seen, (value) =>
      value.kind === "call" ? this.#noteCall(value) : this.#noteApproval(value),
    );
    this.#run.inspectEach(recognised, (value) =>
      recognise(value).attachments.forEach((one) => this.#attach(one)),
    );
    // The outermost toolset comes last, and has the final names.
    this.#run.inspectEach(recognised.toReversed(), (value) => this.#listToolsets(value));
    const ungiven = new UngivenTools(this.tools, this.#run, (member) => this.#listAlone(member));
    ungiven.listDefined(recognised, seen);
    ungiven.listGuesses(recognised, this.#packages.talksToModel);
    this.tools.placeAtCallers();
  }

  #own(owner: Known, match: Match): void {
    const met =
      "madeOn" in owner && "madeOn" in match.value ? beyond(owner.madeOn, match.value.madeOn) : TRUE;
    const owned = this.#owned.get(owner) ?? [];
    this.#owned.set(owner, owned);
    owned.push({ match, met, through: [] });
  }

  /** `agent.run(…)`, and `run(agent, …)`. */
  #noteCall(call: Call): void {
    const isGiven = isRun(call) && call.path !== "";
    // `result.state.approve(call)` answers for the agent of that run.
    const links = call.name === "approve" ? chainOf(call) : isGiven ? [call] : [];
    const runs = links.filter((link) => link.kind === "call").filter(isRun);
    const subjects = [receiverOf(call), ...runs.map((run) => argument(run, 0, "agent", "starting_agent"))];
    const found = optionsOf(union(subjects)).flatMap((known) => this.agents.find(known) ?? []);
    for (const { agent, maker } of found)
      if (!agent.makers.get(maker)?.isModelCall) agent.calls.set(call, maker);
    // The guardrails of a run count even if its agent comes from somewhere that cannot be followed.
    const framework = isGiven && found.length === 0 ? frameworkOf(call.path) : undefined;
    if (framework && /guardrail/i.test(codeAt(call)))
      this.agents.standIn(callerName(call), framework, call).calls.set(call, call);
  }

  /** `Tool(definition=SCHEMA, requires_approval=True)`. */
  #noteApproval(entry: Dict): void {
    const approval =
      APPROVAL_FLAGS.some((flag) => entry.fields.has(flag)) && flagOf(entry, ...APPROVAL_FLAGS);
    if (!approval) return;
    for (const { value } of entry.fields.values())
      for (const held of [...atHand(value), ...atHand(option(value, "function"))])
        this.#approvals.set(held, approval);
  }

  /** The agents that a call declares something on. If none is found, `name` stands in for them. */
  #ownersOf(owner: Value, call: Known & Origin, framework: Framework, name: string | undefined): Receiver[] {
    const path = call.kind === "call" && !isRun(call) ? call.madeOn : [];
    const found = optionsOf(owner).flatMap((known) => {
      const { agent, maker } = this.agents.find(known) ?? {};
      return agent && maker ? { agent, met: beyond(maker.madeOn, path) } : [];
    });
    return found.length > 0 || name === undefined
      ? found
      : [{ agent: this.agents.standIn(name, framework, call), met: allOf(path) }];
  }

  /** Lists a tool that was in no agent's list, though it may be declared on one. */
  #listAlone(member: Member): void {
    const { owner = NOTHING, agent, framework, value } = member.match;
    this.#list(member, this.#ownersOf(owner, value, framework, agent));
  }

  #list(member: Member, receivers: readonly Receiver[], attachment?: Matched<Attachment>): void {
    const { through } = member;
    const match = {
      ...member.match,
      approval: member.match.approval ?? this.#approvals.get(member.match.value),
    };
    const { entries, hidden } = this.tools.add({ ...member, match }, attachment?.framework.id);
    const reason = "the name of a tool is worked out at run time";
    const open = hidden.flatMap((name) => this.open.addUnknown(name, match.value, reason));
    const enabled = receivers.length > 0 ? and(member.met, whenEnabled(match)) : TRUE;
    for (const { agent, maker, met: reached } of receivers) {
      const met = and(reached, enabled);
      for (const target of entries) {
        const offered = whenListed(
          target.tool.name,
          attachment?.only ?? NOTHING,
          attachment?.call ?? match.value,
        );
        agent.tools.push({ target, maker, through, met: and(met, offered) });
      }
      for (const target of open) agent.open.push({ target, maker, through, met });
    }
  }

  #attach(attachment: Matched<Attachment>): void {
    const { call, framework, owner, made = call, granted = [], only = NOTHING } = attachment;
    const { members, unknown, open } = new Unpacker(framework, this.#owned, call).toolset(attachment);
    if (attachment.isOutputFormat) {
      members.forEach(({ match }) => this.tools.account(match));
      return;
    }
    const receivers = owner
      ? this.#ownersOf(owner, call, framework, attachment.agent)
      : [{ agent: this.agents.add(attachment), maker: made, met: TRUE }];
    for (const member of members) this.#list(member, receivers, attachment);
    for (const tool of granted)
      this.#list({ match: { ...tool, framework, value: call, settings: NOTHING }, ...DIRECT }, receivers);

    const places = [
      ...unknown.map((part) => ({ ...part, entries: this.open.addUnknown(part.value, call) })),
      ...open.map((part) => ({ ...part, entries: this.open.addRecognised(part.value) })),
      { ...DIRECT, entries: made === call ? this.open.addRecognised(call) : [] },
    ];
    // list(REGISTRY.values()), where whatever fills the registry was not seen
    const isDerived = (known: Known) =>
      known.kind === "list" && known.items.some(({ kind }) => kind === "spread");
    if (members.length + unknown.length + open.length === 0 && optionsOf(attachment.tools).some(isDerived))
      places.push({ ...DIRECT, entries: [this.open.add(computed(), call)] });
    // Which of an open place's tools a filter lets through cannot be told, so the filter is compared whole.
    const filter = { tools: NOTHING, settings: NOTHING, implied: { filter: only }, framework, call };
    for (const receiver of receivers) {
      for (const { entries, met, through } of places)
        for (const target of entries)
          receiver.agent.open.push({
            target,
            maker: receiver.maker,
            through: [...through, filter],
            met: and(receiver.met, met),
          });
      this.#handOff(attachment, receiver);
    }
  }

  #handOff({ handoffs = NOTHING, call, framework }: Matched<Attachment>, { agent, maker }: Receiver): void {
    for (const [element, met] of elementsOf(handoffs, call).flatMap((one) => branchesOf(one))) {
      // handoff(billing, is_enabled=is_staff)
      const wrapper =
        element.kind === "call" && isNamed(element, "handoff", "realtime_handoff") ? element : undefined;
      const through = wrapper ? [{ tools: NOTHING, framework, call: wrapper }] : [];
      for (const known of wrapper ? optionsOf(argument(wrapper, 0, "agent")) : [element]) {
        const target = this.agents.find(known)?.agent;
        if (target) agent.handoffs.push({ target, maker, met, through });
        else agent.strangers.push(when(met, wrapper ?? known));
      }
    }
  }

  /** A toolset that no agent is seen to get. */
  #listToolsets(value: Seen): void {
    for (const toolset of recognise(value).toolsets) {
      const { members } = new Unpacker(toolset.framework, this.#owned, value).toolset(toolset);
      for (const member of members.filter(({ match }) => !this.tools.has(match))) this.#listAlone(member);
    }
  }
}
