import type { Node, Source } from "../source/node.js";
import { isListed, isOurs } from "./imports.js";
import { Evaluator, spanOf } from "./literals.js";
import { type Ast, type AstOf, type Code, dottedName } from "./scope.js";
import type { Settings } from "./settings.js";

/** Gathers the contracts of a program as ESLint walks it, and gives them as one source. */
export function contractsIn(code: Code, settings: Settings) {
  const evaluator = new Evaluator(code, settings);
  const documents = new Set<Node>();

  /** What is wholly unknown is no embedded contract: it is checked where it is written. */
  function take(node: Node): void {
    if (node.entries) documents.add(node);
  }

  function takeIfTyped(annotation: Ast | undefined, value: Ast | null | undefined): void {
    const shape = annotation && value ? shapeOf(annotation) : undefined;
    if (!shape || !value) return;
    const node = evaluator.evaluate(value);
    for (const contract of shape === "list" ? (node.items ?? []) : [node]) take(contract);
  }

  function shapeOf(type: Ast): "one" | "list" | undefined {
    if (type.type === "TSTypeAnnotation" || type.type === "TSTypeOperator")
      return type.typeAnnotation && shapeOf(type.typeAnnotation);
    if (type.type === "TSArrayType") return shapeOf(type.elementType) && "list";
    if (type.type !== "TSTypeReference") return undefined;
    const [inner] = type.typeArguments?.params ?? [];
    if (inner && ["Readonly", "Promise"].includes(dottedName(type.typeName) ?? "")) return shapeOf(inner);
    return isOurs(code, type.typeName, "AgentContract") ? "one" : undefined;
  }

  const listeners = {
    CallExpression({ callee, arguments: [first] }: AstOf<"CallExpression">) {
      const ours = isOurs(code, callee, "defineContract") || isOurs(code, callee, "ContractEnforcer.from");
      if (first && (ours || isListed(code, callee, settings.functions))) take(evaluator.evaluate(first));
    },
    TaggedTemplateExpression(template: AstOf<"TaggedTemplateExpression">) {
      if (!evaluator.isContractTag(template.tag)) return;
      const node = evaluator.evaluate(template);
      if (typeof node.value !== "symbol") documents.add(node);
    },
    "TSSatisfiesExpression, TSAsExpression": (node: AstOf<"TSAsExpression">) =>
      takeIfTyped(node.typeAnnotation, node.expression),
    VariableDeclarator: ({ id, init }: AstOf<"VariableDeclarator">) => takeIfTyped(id.typeAnnotation, init),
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
