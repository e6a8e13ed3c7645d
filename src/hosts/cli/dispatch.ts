import { VERSION } from "../../base/package.js";
import { listed } from "../../base/text/phrases.js";
import { commandIn, familyOf, isHelpFlag } from "./command-list.js";
import { columns, type Command, type ExitStatus, runCommand } from "./command.js";
import { print } from "./output.js";

/** Runs any command but `lint`, `validate` and `falsify`. Only that command's modules are set up. */
export const run = (args: string[]): Promise<ExitStatus> =>
  runCommand(async () => {
    const [name, summary = ""] = commandIn(args) ?? [];
    if (name !== undefined) {
      const words = name.split(" ");
      const { default: command } = (await import(`./commands/${words.join("-")}.ts`)) as { default: Command };
      return command(args.slice(words.length), summary);
    }
    const family = familyOf(args[0] ?? "");
    if (family.length > 0 && !isHelpFlag(args[1])) {
      throw new Error(
        `use ${listed(
          family.map(([member]) => `aclint ${member}`),
          "or",
        )}`,
      );
    }
    print(family.length > 0 ? `Commands:\n${columns(family)}` : VERSION);
    return 0;
  });
