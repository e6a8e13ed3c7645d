/** Lists a tool once, where a package has both its code and a saved list of it. */
import { groupByKeys } from "../base/group.js";

import { mostHarmful } from "./effect.js";
import {
  type Agent,
  type Classification,
  type Grant,
  type Inventory,
  merged,
  type Option,
  type Tool,
} from "./model.js";

/** The frameworks that the reader of saved lists gives. */
const SAVED = ["mcp", "raw"];

/** Merges what was found in data with what was found in code. */
export function withoutCopies(
  data: Inventory,
  code: Inventory,
  packageOf: (file: string) => string,
): Inventory {
  const all = merged([data, code]);
  const saved = data.tools.filter(({ framework }) => SAVED.includes(framework));
  const byName = groupByKeys(code.tools, ({ name }) => [name]);

  const successors = new Map<Tool, Tool>();
  for (const list of groupByKeys(saved, ({ file }) => [file]).values()) {
    const pairs = list.flatMap((copy) => {
      const originals = (byName.get(copy.name) ?? []).filter(
        (tool) => !successors.has(tool) && packageOf(tool.file) === packageOf(copy.file),
      );
      return originals.length > 0 ? { copy, originals } : [];
    });
    // Another server's list may share a name or two, such as `search`, by chance.
    if (pairs.length <= list.length / 2) continue;
    for (const { copy, originals } of pairs) {
      for (const tool of originals.filter((original) => !successors.has(original))) {
        const both = joined(tool, copy);
        successors.set(tool, both).set(copy, both);
      }
    }
  }
  return successors.size === 0 ? all : redirected(all, (tool) => successors.get(tool) ?? tool);
}

/** The code's tool, with all that its copy says, so that a change to either is seen. */
function joined(tool: Tool, copy: Tool): Tool {
  const savedAt = { file: copy.file, span: copy.span };
  const saved = [...(copy.options ?? [])].map(
    ([name, option]) => [name, { at: savedAt, ...option }] as const,
  );
  const options = sideBySide<Option>(tool.options, new Map(saved));
  const best = Math.max(weightOf(tool), weightOf(copy));
  const { effect, evidence, stated } = mostHarmful([tool, copy].filter((one) => weightOf(one) === best));
  // Only one effect is shown, and it must not hide a change to the other.
  if (tool.stated && copy.stated) {
    const value = tool.effect === copy.effect ? "the same" : [tool.effect, copy.effect];
    options.set("saved hints", { value, at: savedAt });
  }
  const parameters = (tool.parameters ?? copy.parameters) && sideBySide(tool.parameters, copy.parameters);
  const argumentNames = tool.argumentNames ?? copy.argumentNames;
  return { ...copy, ...tool, effect, evidence, stated, options, parameters, argumentNames, savedAt };
}

/** A hint counts for more than a guess, and a guess for more than nothing. */
const weightOf = ({ stated, evidence }: Classification) => (stated ? 2 : evidence === undefined ? 0 : 1);

function sideBySide<Value>(ours?: ReadonlyMap<string, Value>, saved?: ReadonlyMap<string, Value>) {
  const both = new Map(ours);
  for (const [name, value] of saved ?? []) both.set(ours?.has(name) ? `saved ${name}` : name, value);
  return both;
}

/** Agents may hand off in a circle, so all are copied before any handoff is. */
function redirected({ agents, tools, open }: Inventory, successorOf: (tool: Tool) => Tool): Inventory {
  const copies = new Map(
    agents.map((agent) => {
      const grants = agent.tools.map((grant) => ({ ...grant, to: successorOf(grant.to) }));
      return [agent, { ...agent, tools: grants, handoffs: [] as Grant<Agent>[] }];
    }),
  );
  for (const [{ handoffs }, copy] of copies)
    copy.handoffs = handoffs.map((grant) => ({ ...grant, to: copies.get(grant.to) ?? grant.to }));
  return { agents: [...copies.values()], tools: [...new Set(tools.map(successorOf))], open };
}
