import { quote } from "../../../base/text/escape.js";
import { catalogueFor } from "../catalogue.js";
import { columns, defineCommand } from "../command.js";
import { print } from "../output.js";

export default defineCommand({
  usage: "explain [RULE]",
  operands: [0, 1],
  flags: {},
  run(_, [name]) {
    const catalogue = catalogueFor();
    if (name === undefined) {
      print(
        columns(
          catalogue.rules.map((rule) => [
            `${rule.id} ${rule.name}`,
            `${rule.severity.padEnd(7)}  ${rule.summary}`,
          ]),
        ),
      );
      return 0;
    }
    const rule = catalogue.find(name);
    if (!rule) throw new Error(`there is no rule ${quote(name)}; ${catalogue.adviceOn(name)}`);
    print(`${rule.page ?? rule.summary}\nSeverity: ${rule.severity}, unless configured otherwise.`);
    return 0;
  },
});
