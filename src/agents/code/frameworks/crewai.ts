import {
  agentName,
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

export const crewai: Framework = {
  id: "crewai",
  packages: /^crewai(_tools)?\./,
  words: /allow_(code_execution|delegation)|\bapps ?=/,
  library: {
    BraveSearchTool: ["Brave Web Search the internet", "read"],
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
  // "Wipe the Disk" and "wipeTheDisk" are both wipe_the_disk.
  normalise: (name) =>
    name
      .replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, "_")
      .toLowerCase()
      .replace(/['"]/g, "")
      .replace(/[^a-z0-9]+/g, "_")
      .replace(/^_|_$/g, "")
      .slice(0, 64),

  // @tool("Wipe the Disk")
  tool: (call) => isNamed(call, "tool") && !call.path.includes(".project.") && { name: nameOf(call) },

  // Agent(role="Analyst", tools=[Peek()], allow_code_execution=True)
  // Task(tools=[Peek()])
  agent: (call) =>
    isNamed(call, "Agent", "Task") && {
      agent: isNamed(call, "Agent") ? agentName(call, "role") : callerName(call),
      tools: option(call, "tools"),
      granted: Object.entries(GRANTED).flatMap(([flag, tools]) => (isOn(option(call, flag)) ? tools : [])),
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
