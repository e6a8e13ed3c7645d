import { asJson } from "../../../report/json.js";
import { toolsAsText } from "../../../report/tools.js";
import { listCommand } from "../list-command.js";

export default listCommand("tools list", {
  text: ({ all }, colour) => toolsAsText(all, colour),
  json: ({ all }) => asJson(all),
});
