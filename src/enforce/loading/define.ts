import { Lines } from "../../base/source/lines.js";
import { parseTemplate } from "../../base/source/template.js";
import type { AgentContract } from "./agent-contract.js";

export type { AgentContract };

/** Gives a contract its type, and shows it to the ESLint plugin. The enforcer validates it on loading. */
export function defineContract(definition: AgentContract): AgentContract {
  return definition;
}

/**
 * A contract written as YAML, at any indentation. Values are substituted after parsing, so that whatever
 * they hold they cannot add a key or an entry. Text that is not YAML throws a `SyntaxError`.
 */
export function contract(strings: TemplateStringsArray, ...values: unknown[]): AgentContract {
  const hole = "${}";
  const text = strings.raw.join(hole);
  let end = 0;
  const substitutions = values.map((value, index) => {
    end += (strings.raw[index] ?? "").length + hole.length;
    const span = { start: end - hole.length, end };
    return { span, node: { value, span } };
  });
  const { documents, faults } = parseTemplate(text, { start: 0, end: text.length }, substitutions);
  const [fault] = faults;
  if (fault)
    throw new SyntaxError(
      `contract template, line ${new Lines(text).lineAt(fault.span.start)}: ${fault.message}`,
    );
  if (documents.length > 1)
    throw new SyntaxError(`a contract template holds one document, not ${documents.length}`);
  return documents[0]?.value as AgentContract;
}
