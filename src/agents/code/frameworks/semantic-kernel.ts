import {
  agentName,
  argument,
  type Attachment,
  type Call,
  elementsOf,
  entriesOf,
  type Framework,
  isNamed,
  listOf,
  nameOf,
  option,
  optionsOf,
  receiverOf,
  textOf,
  type Value,
} from "../framework.js";
import { serverIn } from "../mcp-servers.js";

/** The model sees each marked method of a plugin as `Plugin-method`. */
function pluginsOf(plugins: readonly Value[], name?: string): Pick<Attachment, "tools" | "rename">[] {
  return plugins
    .flatMap((plugin) => optionsOf(plugin))
    .map((plugin) => {
      const made = plugin.kind === "dict" ? plugin.instanceOf : undefined;
      if (!made) return { tools: plugin };
      const methods = entriesOf(made).flatMap(({ value }) => optionsOf(value));
      return {
        tools: listOf(methods.filter((method) => isNamed(method, "kernel_function"))),
        rename: (method) => `${name ?? made.node.name?.name ?? "?"}-${method}`,
      };
    });
}

const isKernel = (call: Call) => call.name === "Kernel" || call.name.endsWith("Agent");

export const semanticKernel: Framework = {
  id: "semantic-kernel",
  packages: /^semantic_kernel\./,
  words: /kernel_function|add_plugin|semantic_kernel/,
  options: { understood: "plugins plugin plugin_name", harmless: "service add_service" },

  // @kernel_function(name="wipe")
  tool: (call) => isNamed(call, "kernel_function") && { name: nameOf(call) },

  agent(call) {
    // kernel.add_plugin(Files(), plugin_name="files")
    if (isNamed(call, "add_plugin")) {
      const given = { agent: agentName(receiverOf(call)), owner: receiverOf(call) };
      return pluginsOf([argument(call, 0, "plugin")], textOf(argument(call, 1, "plugin_name"))).map(
        (plugin) => ({ ...given, ...plugin }),
      );
    }
    // ChatCompletionAgent(name="clerk", plugins=[Files()])
    if (!isKernel(call)) return undefined;
    const plugins = pluginsOf(elementsOf(option(call, "plugins"), call));
    return [{ tools: listOf([]) }, ...plugins].map((plugin) => ({
      agent: agentName(call, "name"),
      ...plugin,
    }));
  },

  // MCPStdioPlugin(name="files", command="npx")
  open: (call) => /^MCP\w+Plugin$/.test(call.name) && serverIn(call),
};
