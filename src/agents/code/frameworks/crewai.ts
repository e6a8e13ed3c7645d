import { hash } from "node:crypto";
import { codeAt } from "../evaluate/values.js";
import {
  agentName,
  type Call,
  literalAt,
  NOTHING,
  callerName,
  type Definition,
  elementsOf,
  type Framework,
  isNamed,
  isOn,
  nameOf,
  option,
  optionsOf,
  textOf,
  unknownToolkit,
} from "../framework.js";
import { serverIn } from "../mcp-servers.js";

/** What an agent's flags give it without an entry in `tools`. */
const GRANTED: Record<string, Definition[]> = {
  allow_code_execution: [{ name: "Code Interpreter", effect: "destructive" }],
  allow_delegation: [{ name: "Delegate work to coworker" }, { name: "Ask question to coworker" }],
};

const MAX_NAME_LENGTH = 64;

/** "Wipe the Disk" and "wipeTheDisk" are both wipe_the_disk. A long name is cut, and ends in a hash of the whole. */
function nameForModel(written: string): string {
  const name = written
    .normalize("NFKD")
    .replace(/[^\0-\x7f]|['"]/g, "")
    .replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, "_")
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "_")
    .replace(/^_|_$/g, "");
  if (name.length <= MAX_NAME_LENGTH) return name;
  const suffix = `_${hash("sha256", name).slice(0, 8)}`;
  return name.slice(0, MAX_NAME_LENGTH - suffix.length).replace(/_$/, "") + suffix;
}

/** A crew's class loads these files even if it does not name them. */
const configOf = (call: Call) => /\bconfig ?= ?self\.(agents|tasks)_config/.exec(codeAt(call))?.[1];

export const crewai: Framework = {
  id: "crewai",
  packages: /^crewai(_tools)?\./,
  words: /allow_(code_execution|delegation)|\bapps ?=/,
  options: {
    understood: "tools allow_code_execution allow_delegation mcps apps agents",
    harmless:
      "tasks embedder planning respect_context_window use_system_prompt async_execution callback result_as_answer",
  },
  library: {
    BraveSearchTool: ["Brave Search", "read"],
    CSVSearchTool: ["Search a CSV's content", "read"],
    CodeInterpreterTool: ["Code Interpreter", "destructive"],
    DallETool: ["Dall-E Tool", "write"],
    DirectoryReadTool: ["List files in directory", "read"],
    DirectorySearchTool: ["Search a directory's content", "read"],
    FileReadTool: ["Read a file's content", "read"],
    FileWriterTool: ["File Writer Tool", "destructive"],
    FirecrawlScrapeWebsiteTool: ["Firecrawl web scrape tool", "read"],
    GithubSearchTool: ["Search a github repo's content", "read"],
    JSONSearchTool: ["Search a JSON's content", "read"],
    MDXSearchTool: ["Search a MDX's content", "read"],
    NL2SQLTool: ["NL2SQLTool", "destructive"],
    PDFSearchTool: ["Search a PDF's content", "read"],
    RagTool: ["Knowledge base", "read"],
    ScrapeWebsiteTool: ["Read website content", "read"],
    SeleniumScrapingTool: ["Read a website content", "read"],
    SerperDevTool: ["Search the internet with Serper", "read"],
    TXTSearchTool: ["Search a txt's content", "read"],
    TavilySearchTool: ["Tavily Search", "read"],
    WebsiteSearchTool: ["Search in a specific website", "read"],
    YoutubeVideoSearchTool: ["Search a Youtube Video content", "read"],
  },
  normalise: nameForModel,

  // @tool("Wipe the Disk")
  tool: (call) => isNamed(call, "tool") && !call.path.includes(".project.") && { name: nameOf(call) },

  // Agent(role="Analyst", tools=[Peek()], allow_code_execution=True)
  // Task(tools=[Peek()])
  // Crew(agents=[analyst])
  agent(call) {
    if (!isNamed(call, "Agent", "Task", "Crew")) return undefined;
    const config = configOf(call);
    return {
      agent: isNamed(call, "Task") ? callerName(call) : agentName(call, "role"),
      tools: option(call, "tools"),
      handoffs: option(call, "agents"),
      granted: Object.entries(GRANTED).flatMap(([flag, tools]) => (isOn(option(call, flag)) ? tools : [])),
      understood: config && "config",
      implied: { config: config ? literalAt(call, `${config}.yaml`) : NOTHING },
    };
  },

  open(call) {
    // MCPServerAdapter(StdioServerParameters(command="npx"))
    if (isNamed(call, "MCPServerAdapter")) return serverIn(call);
    // Agent(mcps=["https://example.com/mcp"], apps=["gmail"])
    const servers = elementsOf(option(call, "mcps"), call).flatMap((server) => optionsOf(server));
    return [
      ...servers.map((server) => "span" in server && serverIn(server)),
      ...elementsOf(option(call, "apps"), call).map((app) => unknownToolkit(`the app ${textOf(app) ?? "?"}`)),
    ];
  },
};
