import { toAgentList } from "../../../agents/listing.js";
import { agentsAsText } from "../../../report/agents.js";
import { listCommand } from "../list-command.js";

export default listCommand("agents list", { json: toAgentList, text: agentsAsText });
