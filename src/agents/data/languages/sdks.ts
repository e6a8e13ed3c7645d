/** How the well-known SDKs declare a tool, in the languages that aclint does not evaluate. */

export interface Declaration {
  /** Text that a file must have to use it, most often from an import. */
  readonly marker: string;
  /** Its start, up to any bracket that opens its arguments. */
  readonly start: RegExp;
  /**
   * What gives its name, if no argument called `name` does: the argument at an index, the function or the type
   * that it annotates, or a builder's `.name(…)`.
   */
  readonly name?: number | "annotated" | "builder";
}

export interface Language {
  readonly name: string;
  readonly files: RegExp;
  /** Its strings, apart from plain ones of one line: those that are raw, span lines or hold code. */
  readonly strings: RegExp;
  readonly declarations: readonly Declaration[];
}

const GO: readonly Declaration[] = [
  // The official MCP SDK and mcp-go. With a space before the brace, it would be a function's result.
  { marker: "modelcontextprotocol/go-sdk", start: /\.Tool\{/ },
  { marker: "mark3labs/mcp-go", start: /\.Tool\{|\.NewTool(?:WithRawSchema)?\(/, name: 0 },
  { marker: "metoro-io/mcp-golang", start: /\.RegisterTool\(/, name: 0 },
  { marker: "cloudwego/eino", start: /\.ToolInfo\{|\.Infer\w*Tool(?:\[.{1,200}?\])?\(/, name: 0 },
  { marker: "/genkit", start: /\.DefineTool\w*(?:\[.{1,200}?\])?\(/, name: 1 },
  { marker: "google.golang.org/adk", start: /\bfunctiontool\.Config\{/ },
  { marker: "google.golang.org/genai", start: /\.FunctionDeclaration\{/ },
  { marker: "anthropic-sdk-go", start: /\.(?:Beta)?ToolParam\{/ },
  { marker: "openai-go", start: /\.Function(?:Definition|Tool)Param\{/ },
  { marker: "go-openai", start: /\.FunctionDefinition\{/ },
  { marker: "langchaingo", start: /\.FunctionDefinition\{/ },
];

const RUST: readonly Declaration[] = [
  // `use super::*` may stand for the import.
  { marker: "#[tool", start: /#\[tool\b/, name: "annotated" },
  { marker: "rmcp", start: /#\[rmcp::tool\b/, name: "annotated" },
  { marker: "rmcp", start: /\bTool::new(?:_with_raw)?\(|\bTool \{(?=\s*name\b)/, name: 0 },
  { marker: "mcp_tool", start: /#\[(?:\w+::)*mcp_tool\b/, name: "annotated" },
  { marker: "rig_tool", start: /#\[(?:\w+::)*rig_tool\b/, name: "annotated" },
  { marker: "rig::", start: /\bimpl(?:<.{1,200}?>)? (?:\w+::)*Tool for [^{;]{1,200}\{/ },
];

const JVM: readonly Declaration[] = [
  { marker: "io.modelcontextprotocol.spec", start: /\bTool\s*\.builder\(/, name: "builder" },
  { marker: "io.modelcontextprotocol.spec", start: /\bnew (?:McpSchema\.)?Tool\(/, name: 0 },
  {
    marker: "io.modelcontextprotocol.kotlin",
    start: /(?<!fun )\baddTool\((?!\s*(?:tool\s*=\s*)?Tool\()|\bTool\(/,
    name: 0,
  },
  { marker: "McpTool", start: /@McpTool\b/, name: "annotated" },
  { marker: "springframework.ai", start: /@Tool\b/, name: "annotated" },
  {
    marker: "springframework.ai",
    start: /\b(?:FunctionToolCallback|ToolDefinition)\s*\.builder\(/,
    name: "builder",
  },
  { marker: "langchain4j", start: /@Tool\b/, name: "annotated" },
  { marker: "langchain4j", start: /\bToolSpecification\s*\.builder\(/, name: "builder" },
  { marker: "quarkiverse.mcp", start: /@Tool\b/, name: "annotated" },
  { marker: "ai.koog", start: /@Tool\b/, name: "annotated" },
  { marker: "com.google.adk", start: /FunctionTool\.create\(/, name: 1 },
  { marker: "DefineKernelFunction", start: /@DefineKernelFunction\b/, name: "annotated" },
];

// A `global using` in another file may stand for the import, so most markers are the names themselves.
const CSHARP: readonly Declaration[] = [
  {
    marker: "McpServerTool",
    start: /(?<=[[,]\s{0,40})(?:\w+\.)*McpServerTool(?:Attribute)?(?=\s*[(,\]])/,
    name: "annotated",
  },
  { marker: "McpServerTool", start: /\bMcpServerTool\.Create\(/, name: 0 },
  { marker: "ModelContextProtocol", start: /\bnew Tool(?:\(\))?\s*\{/ },
  { marker: "KernelFunction", start: /(?<=[[,]\s{0,40})KernelFunction(?=\s*[,\]]|\(\))/, name: "annotated" },
  { marker: "KernelFunction", start: /(?<=[[,]\s{0,40})KernelFunction\((?!\))/, name: 0 },
  { marker: "AIFunctionFactory", start: /\bAIFunctionFactory\.Create\(/, name: 0 },
  { marker: "CreateFunctionTool", start: /\.CreateFunctionTool\(/, name: 0 },
];

export const LANGUAGES: readonly Language[] = [
  { name: "Go", files: /\.go$/i, strings: /`[^`]*`?/, declarations: GO },
  {
    name: "Rust",
    files: /\.rs$/i,
    strings: /\bb?r(?<hashes>#*)"[^]*?(?:"\k<hashes>|$)|"[^"\\]*(?:\\[^][^"\\]*)*"?/,
    declarations: RUST,
  },
  { name: "Java", files: /\.java$/i, strings: /"""[^]*?(?:(?<!\\)"""|$)/, declarations: JVM },
  {
    name: "Kotlin",
    files: /\.kt$/i,
    strings: /"""[^]*?(?:"{3,}|$)|"(?:\$\{[^}\n]{0,200}\}|\\.|[^"\\\n])*"?/,
    declarations: JVM,
  },
  {
    name: "C#",
    files: /\.cs$/i,
    strings:
      /(?<quotes>"{3,})[^]*?(?:\k<quotes>|$)|@\$?"[^"]*(?:""[^"]*)*"?|\$"(?:\{\{|\{[^}\n]{0,200}\}|\\.|[^"\\\n])*"?/,
    declarations: CSHARP,
  },
];
