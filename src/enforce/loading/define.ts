import { Lines } from "../../base/source/lines.js";
import { parseTemplate } from "../../base/source/template.js";
import type { AgentContract } from "./agent-contract.js";

export type { AgentContract };

/**
 * Gives a contract its type, and marks it for the linter and the diff. The enforcer validates it on loading.
 *
 * @example
 * const definition = defineContract({ version: 1.2, system: { name: "reader" }, permissions: ["files:read"] });
 */
export function defineContract(definition: AgentContract): AgentContract {
  return definition;
}

/**
 * A contract written as YAML, at any indentation. Values are substituted after parsing, so a value can
 * never add a key or an entry.
 *
 * @example
 * const definition = contract`
 *   version: 1.2
 *   system: { name: ${name} }`;
 * @throws {SyntaxError} If the text is not one YAML document.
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
