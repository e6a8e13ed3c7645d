import { toAgentList } from "../../../agents/listing.js";
import { agentsAsText } from "../../../report/agents.js";
import { inventoryAsCsv } from "../../../report/inventory/csv.js";
import { inventoryAsMarkdown } from "../../../report/inventory/markdown.js";
import { asJson } from "../../../report/json.js";
import { listCommand } from "../list-command.js";

export default listCommand("agents list", {
  text: agentsAsText,
  json: (listing) => asJson(toAgentList(listing)),
  markdown: inventoryAsMarkdown,
  csv: inventoryAsCsv,
});
