import { parseYaml, TOO_MANY_TOKENS } from "../../base/source/yaml.js";
import { type Parsed, TOO_DENSE } from "./nodes.js";

export function parseYamlData(text: string): Parsed {
  const { documents, faults } = parseYaml(text);
  const [fault] = faults;
  if (fault?.message === TOO_MANY_TOKENS) return TOO_DENSE;
  return { documents, mistake: fault && { start: fault.span.start, end: fault.span.start } };
}
