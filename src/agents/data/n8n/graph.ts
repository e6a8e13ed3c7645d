import { type Data, isList, isMap, valueAt } from "../../../base/data.js";
import { groupByKeys } from "../../../base/group.js";
import type { Node, Span } from "../../../base/source/node.js";
import { childOf, textAt } from "../nodes.js";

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
  /** A disabled node does nothing, and passes its input on. */
  readonly disabled: boolean;
  /** If it fails, the workflow goes on as if it had not. */
  readonly ignoresErrors: boolean;
}

interface Edge {
  readonly from: string;
  readonly to: string;
}

/** A workflow's nodes, and which of them can set off which. */
export class WorkflowGraph {
  readonly nodes: readonly WorkflowNode[];
  readonly #reviewers: ReadonlySet<string>;
  readonly #toolEdges: ReadonlyMap<string, Edge[]>;
  readonly #approvals = new Map<string, string>();

  constructor(workflow: Node) {
    this.nodes = (childOf(workflow, "nodes")?.items ?? []).flatMap((node) => nodeOf(node) ?? []);
    const active = this.nodes.filter(({ disabled }) => !disabled);
    this.#reviewers = new Set(this.nodes.filter(isReviewer).map(({ name }) => name));

    const connections = childOf(workflow, "connections")?.value;
    const toolEdges = edgesOf(connections, "ai_tool");
    this.#toolEdges = groupByKeys(toolEdges, ({ from }) => [from]);
    // An edge is drawn from a tool to its agent, but it is the agent that sets off the tool.
    const edges = [
      ...edgesOf(connections, "main"),
      ...toolEdges.map(({ from, to }) => ({ from: to, to: from })),
    ];
    const next = groupByKeys(edges, ({ from }) => [from]);
    const after = (name: string) => next.get(name)?.map(({ to }) => to) ?? [];

    const gates = new Set(
      active
        .filter(
          (node) => isReviewer(node) || (node.parameters.operation === "sendAndWait" && !node.ignoresErrors),
        )
        .map(({ name }) => name),
    );
    const entered = new Set(edges.map(({ to }) => to));
    const starts = this.nodes
      .filter((node) => isTrigger(node) || !entered.has(node.name))
      .map(({ name }) => name);
    const free = reach(starts, (name) => (gates.has(name) ? [] : after(name)));
    for (const gate of gates) {
      const isNew = (name: string) => !free.has(name) && !this.#approvals.has(name);
      const held = reach(after(gate).filter(isNew), (name) =>
        gates.has(name) ? [] : after(name).filter(isNew),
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
}

/** A "human review" node, which stands between an agent and its tools. */
export const isReviewer = ({ type }: WorkflowNode) => type.endsWith("HitlTool");

export const isTrigger = ({ type }: WorkflowNode) =>
  /Trigger$|^(?:webhook|cron|interval|start|emailReadImap)$/.test(type);

function nodeOf(node: Node): WorkflowNode | undefined {
  const [name, type = ""] = [childOf(node, "name"), textAt(node, "type")];
  const dot = type.lastIndexOf(".");
  if (typeof name?.value !== "string" || !/n8n|^CUSTOM\./.test(type) || dot < 0) return undefined;
  const parameters = childOf(node, "parameters")?.value;
  return {
    name: name.value,
    span: name.span,
    package: type.slice(0, dot),
    type: type.slice(dot + 1),
    version: Number(childOf(node, "typeVersion")?.value ?? 1),
    parameters: isMap(parameters) ? parameters : {},
    disabled: childOf(node, "disabled")?.value === true,
    ignoresErrors:
      textAt(node, "onError") === "continueRegularOutput" || childOf(node, "continueOnFail")?.value === true,
  };
}

// { "Send note": { "ai_tool": [[{ "node": "Agent" }]] } }
function edgesOf(connections: unknown, kind: "main" | "ai_tool"): Edge[] {
  return Object.entries(isMap(connections) ? connections : {}).flatMap(([from, kinds]) => {
    const outputs = valueAt(kinds, [kind]);
    const targets = (isList(outputs) ? outputs.flat() : []).map((target) => valueAt(target, ["node"]));
    return targets.filter((to) => typeof to === "string").map((to) => ({ from, to }));
  });
}

function reach(starts: Iterable<string>, after: (name: string) => Iterable<string>): Set<string> {
  const reached = new Set(starts);
  // A set's iterator also visits what is added on the way.
  for (const name of reached) for (const next of after(name)) reached.add(next);
  return reached;
}
