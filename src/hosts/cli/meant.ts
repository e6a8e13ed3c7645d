/** A first word that is no command is taken for a path. If that fails, this says what was probably meant. */
import { nearest } from "../../base/text/nearest.js";
import { listed } from "../../base/text/phrases.js";
import { COMMANDS, familyOf } from "./command-list.js";

/** What other tools call our commands. */
const USUAL_NAMES = new Map([
  ["test", ["lint", "falsify"]],
  ["check", ["lint"]],
  ["verify", ["lint", "trace"]],
  ["fix", ["lint --fix"]],
  ["list", ["agents list", "tools list"]],
  ["ls", ["agents list", "tools list"]],
  ["scan", ["agents list"]],
  ["inventory", ["agents list"]],
  ["compare", ["diff"]],
  ["audit", ["trace"]],
  ["rules", ["explain"]],
  ["run", ["mcp run"]],
  ["gateway", ["mcp run"]],
  ["new", ["init"]],
  ["reject", ["approvals reject"]],
  ["version", ["--version"]],
]);

function commandsLike(first: string, second = ""): readonly string[] {
  const usual = USUAL_NAMES.get(first.toLowerCase());
  if (usual) return usual;
  const word = nearest(first, ["lint", ...COMMANDS.map(([name]) => name.replace(/ .*/, ""))]);
  const family = familyOf(word ?? "").map(([name]) => name);
  const member = nearest(
    second,
    family.map((name) => name.replace(/.* /, "")),
  );
  return member === undefined ? family : family.filter((name) => name.endsWith(member));
}

export function whatWasMeant([first = "", second]: readonly string[]): string | undefined {
  // With a folder called `agents`, `aclint agents` is no mistake.
  const isFolderAlone = familyOf(first).length > 0 && !/^\w+$/.test(second ?? "");
  const commands = /^[a-z]+$/i.test(first) && !isFolderAlone ? commandsLike(first, second) : [];
  const lines = commands.map((name) => `"aclint ${name}"`);
  return lines.length > 0 ? `did you mean ${listed(lines, "or")}?` : undefined;
}
