import { toolsAsText } from "../../../report/tools.js";
import { listCommand } from "../list-command.js";

export default listCommand("tools list", {
  json: ({ all }) => all,
  text: ({ all }, colour) => toolsAsText(all, colour),
});
