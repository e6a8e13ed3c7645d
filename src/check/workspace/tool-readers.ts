// All that the linter needs of the readers of tools. Import this on demand: the CLI has it as a bundle of its own.
export { agentSearch } from "./agent-reader.js";
export { dependentsOf } from "./dependents.js";
export { SourceReader } from "./source-tools.js";
export { hasTools } from "../../agents/given-paths.js";
