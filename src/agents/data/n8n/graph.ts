import { type Data, isList, isMap, valueAt } from "../../../base/data.js";
import { groupByKeys } from "../../../base/group.js";
import type { Node, Span } from "../../../base/source/node.js";
import { childOf, textAt } from "../nodes.js";

/** Each control is followed through the whole workflow, so the work would be quadratic without a limit. */
export const MAX_CONTROLS = 100;

/** A node of an n8n workflow. */
export interface WorkflowNode {
  readonly name: string;
  /** Where its name is written. */
  readonly span: Span;
  /** `n8n-nodes-base` and `slack`, for the type `n8n-nodes-base.slack`. */
  readonly package: string;
  readonly type: string;
  readonly version: number;
  readonly parameters: Data;
  /** By their type. */
  readonly credentials: Data;
  /** A disabled node does nothing, and passes its input on. */
  readonly disabled: boolean;
  /** If it fails, the workflow goes on as if it had not. */
  readonly ignoresErrors: boolean;
}

interface Edge {
  readonly from: string;
  readonly to: string;
  /** Which output of `from` it leaves. */
  readonly output: number;
}

/** A workflow's nodes, and which of them can set off which. */
export class WorkflowGraph {
  readonly nodes: readonly WorkflowNode[];
  /** The nodes that decide whether, and for whom, those after them run. */
  readonly controls: readonly WorkflowNode[];
  readonly #active: ReadonlyMap<string, WorkflowNode>;
  readonly #reviewers: ReadonlySet<string>;
  readonly #toolEdges: ReadonlyMap<string, Edge[]>;
  readonly #next: ReadonlyMap<string, Edge[]>;
  readonly #attached: ReadonlyMap<string, Edge[]>;
  readonly #unguarded: ReadonlySet<string>;
  readonly #approvals = new Map<string, string>();
  #controlsBefore: ReadonlyMap<string, WorkflowNode[]> | undefined;

  constructor(workflow: Node) {
    this.nodes = (childOf(workflow, "nodes")?.items ?? []).flatMap((node) => nodeOf(node) ?? []);
    const active = this.nodes.filter(({ disabled }) => !disabled);
    const namesOf = (nodes: readonly WorkflowNode[]) => new Set(nodes.map(({ name }) => name));
    this.controls = active.filter((node) => isTrigger(node) || isApproval(node) || isGuardrail(node));
    this.#active = new Map(active.map((node) => [node.name, node]));
    this.#reviewers = namesOf(this.nodes.filter(isReviewer));

    const connections = childOf(workflow, "connections")?.value;
    const toolEdges = edgesOf(connections, "ai_tool");
    this.#toolEdges = groupByKeys(toolEdges, ({ from }) => [from]);
    const parts = ["ai_languageModel", "ai_vectorStore"].flatMap((kind) => edgesOf(connections, kind));
    this.#attached = groupByKeys(parts, ({ to }) => [to]);
    // An edge is drawn from a tool to its agent, but it is the agent that sets off the tool.
    const edges = [
      ...edgesOf(connections, "main"),
      ...toolEdges.map(({ from, to }) => ({ from: to, to: from, output: 0 })),
    ];
    this.#next = groupByKeys(edges, ({ from }) => [from]);

    const entered = new Set(edges.map(({ to }) => to));
    const starts = namesOf(this.nodes.filter((node) => isTrigger(node) || !entered.has(node.name)));
    // What fails a guardrail leaves by its second output.
    const guardrails = namesOf(active.filter(isGuardrail));
    this.#unguarded = reach(starts, (name) => this.#after(name, guardrails.has(name) ? 1 : 0));

    const gates = namesOf(
      active.filter((node) => isReviewer(node) || (isApproval(node) && !node.ignoresErrors)),
    );
    const free = reach(starts, (name) => (gates.has(name) ? [] : this.#after(name)));
    for (const gate of gates) {
      const isNew = (name: string) => !free.has(name) && !this.#approvals.has(name);
      const held = reach(this.#after(gate).filter(isNew), (name) =>
        gates.has(name) ? [] : this.#after(name).filter(isNew),
      );
      for (const name of held) this.#approvals.set(name, gate);
    }
  }

  /** The nodes that may call this one as a tool, directly or through a human review. */
  agentsOf({ name }: WorkflowNode): string[] {
    const callers = (tool: string) => this.#toolEdges.get(tool)?.map(({ to }) => to) ?? [];
    const reached = reach(callers(name), (caller) => (this.#reviewers.has(caller) ? callers(caller) : []));
    return [...reached].filter((caller) => !this.#reviewers.has(caller));
  }

  /** An approval node before this one, if every way here passes one. */
  approvalOf({ name }: WorkflowNode): string | undefined {
    return this.#approvals.get(name);
  }

  /** The controls from which a way leads here. Guardrails count only if every way passes one. */
  controlsOf({ name }: WorkflowNode): WorkflowNode[] {
    this.#controlsBefore ??= groupByKeys(this.controls.slice(0, MAX_CONTROLS), (control) =>
      reach(this.#after(control.name), (next) => this.#after(next)),
    );
    const before = this.#controlsBefore.get(name) ?? [];
    return this.#unguarded.has(name) ? before.filter((control) => !isGuardrail(control)) : before;
  }

  /** The models and the vector stores that a node uses, directly or through a selector or a store. */
  partsOf({ name }: WorkflowNode): WorkflowNode[] {
    const parts = (whole: string) => this.#attached.get(whole)?.map(({ from }) => from) ?? [];
    return [...reach(parts(name), parts)].flatMap((part) => this.#active.get(part) ?? []);
  }

  #after(name: string, firstOutput = 0): string[] {
    return this.#next.get(name)?.flatMap(({ to, output }) => (output >= firstOutput ? to : [])) ?? [];
  }
}

/** A "human review" node, which stands between an agent and its tools. */
export const isReviewer = ({ type }: WorkflowNode) => type.endsWith("HitlTool");

export const isApproval = (node: WorkflowNode) =>
  isReviewer(node) || node.parameters.operation === "sendAndWait";

export const isGuardrail = ({ type }: WorkflowNode) => type === "guardrails";

export const isAiNode = (node: WorkflowNode) => node.package === "@n8n/n8n-nodes-langchain";

export const isTrigger = ({ type }: WorkflowNode) =>
  /Trigger$|^(?:webhook|cron|interval|start|emailReadImap)$/.test(type);

function nodeOf(node: Node): WorkflowNode | undefined {
  const [name, type = ""] = [childOf(node, "name"), textAt(node, "type")];
  const dot = type.lastIndexOf(".");
  if (typeof name?.value !== "string" || !/n8n|^CUSTOM\./.test(type) || dot < 0) return undefined;
  const [parameters, credentials] = ["parameters", "credentials"].map((key) => childOf(node, key)?.value);
  return {
    name: name.value,
    span: name.span,
    package: type.slice(0, dot),
    type: type.slice(dot + 1),
    version: Number(childOf(node, "typeVersion")?.value ?? 1),
    parameters: isMap(parameters) ? parameters : {},
    credentials: isMap(credentials) ? credentials : {},
    disabled: childOf(node, "disabled")?.value === true,
    ignoresErrors:
      textAt(node, "onError") === "continueRegularOutput" || childOf(node, "continueOnFail")?.value === true,
  };
}

// { "Send note": { "ai_tool": [[{ "node": "Agent" }]] } }
function edgesOf(connections: unknown, kind: string): Edge[] {
  return Object.entries(isMap(connections) ? connections : {}).flatMap(([from, kinds]) => {
    const outputs = valueAt(kinds, [kind]);
    return (isList(outputs) ? outputs : []).flatMap((targets, output) => {
      const names = [targets].flat().map((target) => valueAt(target, ["node"]));
      return names.filter((to) => typeof to === "string").map((to) => ({ from, to, output }));
    });
  });
}

function reach(starts: Iterable<string>, after: (name: string) => Iterable<string>): Set<string> {
  const reached = new Set(starts);
  // A set's iterator also visits what is added on the way.
  for (const name of reached) for (const next of after(name)) reached.add(next);
  return reached;
}
