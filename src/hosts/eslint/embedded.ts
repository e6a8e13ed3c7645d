import type { Node, Source } from "../../base/source/node.js";
import { isListed, isOurs } from "./imports.js";
import { Evaluator, spanOf } from "./literals.js";
import { type Ast, type AstOf, type Code, dottedName, unwrapped, variableOf } from "./scope.js";
import type { Settings } from "./settings.js";

/** Whether a type is a contract, or a list or record of them. */
type Shape = "one" | "many";

/** Gathers the contracts of a program as ESLint walks it, and gives them as one source. */
export function contractsIn(code: Code, settings: Settings) {
  const evaluator = new Evaluator(code, settings);
  const documents = new Set<Node>();

  /** What is wholly unknown is no embedded contract: it is checked where it is written. */
  function take(written: Ast, shape: Shape = "one"): void {
    const expression = unwrapped(written);
    if (expression.type === "ConditionalExpression") {
      for (const branch of [expression.consequent, expression.alternate]) take(branch, shape);
      return;
    }
    const node = evaluator.evaluate(expression);
    const members = node.items ?? Array.from(node.entries?.values() ?? [], (entry) => entry.node);
    for (const contract of shape === "one" ? [node] : members) if (contract.entries) documents.add(contract);
  }

  function takeIfTyped(annotation: Ast | undefined, value: Ast | null | undefined): void {
    const shape = annotation && value ? shapeOf(annotation) : undefined;
    if (shape && value) take(value, shape);
  }

  function shapeOf(type: Ast): Shape | undefined {
    if (type.type === "TSTypeAnnotation" || type.type === "TSTypeOperator")
      return type.typeAnnotation && shapeOf(type.typeAnnotation);
    if (type.type === "TSArrayType") return shapeOf(type.elementType) === "one" ? "many" : undefined;
    if (type.type === "TSUnionType") {
      const [only, ...others] = (type.types as Ast[]).filter(
        (member) => !/^TS(Undefined|Null)Keyword$/.test(member.type),
      );
      return only && others.length === 0 ? shapeOf(only) : undefined;
    }
    if (type.type !== "TSTypeReference") return undefined;
    const [name = "", inner] = [dottedName(type.typeName), type.typeArguments?.params.at(-1)];
    if (inner && ["Readonly", "Promise"].includes(name)) return shapeOf(inner);
    if (inner && ["Array", "ReadonlyArray", "Record"].includes(name))
      return shapeOf(inner) === "one" ? "many" : undefined;
    return isOurs(code, type.typeName, "AgentContract") ? "one" : undefined;
  }

  const listeners = {
    CallExpression({ callee, arguments: [first] }: AstOf<"CallExpression">) {
      const ours = isOurs(code, callee, "defineContract") || isOurs(code, callee, "ContractEnforcer.from");
      if (first && (ours || isListed(code, callee, settings.functions))) take(first);
    },
    TaggedTemplateExpression(template: AstOf<"TaggedTemplateExpression">) {
      if (!evaluator.isContractTag(template.tag)) return;
      const node = evaluator.evaluate(template);
      if (typeof node.value !== "symbol") documents.add(node);
    },
    "TSSatisfiesExpression, TSAsExpression, TSTypeAssertion": (node: AstOf<"TSAsExpression">) =>
      takeIfTyped(node.typeAnnotation, node.expression),
    VariableDeclarator: ({ id, init }: AstOf<"VariableDeclarator">) => takeIfTyped(id.typeAnnotation, init),
    AssignmentExpression({ left, right }: AstOf<"AssignmentExpression">) {
      const target: Ast = left;
      if (target.type === "Identifier")
        takeIfTyped(variableOf(code, target)?.identifiers[0]?.typeAnnotation, right);
    },
    PropertyDefinition: (node: AstOf<"PropertyDefinition">) => takeIfTyped(node.typeAnnotation, node.value),
    ArrowFunctionExpression: (node: AstOf<"ArrowFunctionExpression">) =>
      takeIfTyped(node.returnType, node.body),
    ReturnStatement(statement: AstOf<"ReturnStatement">) {
      let owner: Ast | undefined = statement.parent;
      while (owner && !("params" in owner)) owner = owner.parent;
      if (owner && "returnType" in owner) takeIfTyped(owner.returnType, statement.argument);
    },
  };

  function source(): Source {
    const comments = code.getAllComments().map((comment) => ({ text: comment.value, span: spanOf(comment) }));
    return {
      text: code.text,
      documents: [...documents],
      comments: [...comments, ...evaluator.comments],
      faults: evaluator.faults,
    };
  }

  return { listeners, source };
}
