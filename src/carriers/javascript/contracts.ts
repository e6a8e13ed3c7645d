// Where a program says that something is a contract.
import type { Program } from "./program.js";
import { type Ast, dottedName, enclosing, isFunction, parentOf, propertyName, unwrapped } from "./syntax.js";

/** An expression that is a contract, a list or record of them, or the path of one. */
export interface ContractUse {
  readonly expression: Ast;
  readonly shape: Shape;
  /** The name of the variable or field that it is made for. It is empty if there is none. */
  readonly holder: string;
  /** Whether an enforcer is made from it. */
  readonly isEnforced?: boolean;
}

type Shape = "one" | "many" | "path";

export function contractUses(program: Program): ContractUse[] {
  return program.scopes.nodes.flatMap((node) => {
    const use = useAt(node, program);
    return use ? { ...use, holder: holderOf(use.expression) } : [];
  });
}

function useAt(node: Ast, program: Program): Omit<ContractUse, "holder"> | undefined {
  const { imports, scopes } = program;
  const typed = (annotation: Ast | undefined, expression: Ast | null | undefined) => {
    const shape = annotation && expression ? shapeOf(annotation, program) : undefined;
    return shape && expression ? { expression, shape } : undefined;
  };
  switch (node.type) {
    // defineContract({ … })
    case "CallExpression": {
      const [expression] = node.arguments;
      if (!expression) return undefined;
      if (imports.isOurs(node.callee, "ContractEnforcer.load"))
        return { expression, shape: "path", isEnforced: true };
      if (!imports.takesContract(node.callee)) return undefined;
      return { expression, shape: "one", isEnforced: imports.isOurs(node.callee, "ContractEnforcer.from") };
    }
    // contract`…`
    case "TaggedTemplateExpression":
      return imports.isContractTag(node.tag) ? { expression: node, shape: "one" } : undefined;
    // { … } satisfies AgentContract
    case "TSSatisfiesExpression":
    case "TSAsExpression":
    case "TSTypeAssertion":
      return typed(node.typeAnnotation, node.expression);
    // const agent: AgentContract = { … }
    case "VariableDeclarator":
      return typed(node.id.typeAnnotation, node.init);
    case "AssignmentExpression":
      return typed(scopes.variableOf(node.left)?.declarations[0]?.typeAnnotation, node.right);
    case "PropertyDefinition":
      return typed(node.typeAnnotation, node.value);
    // (): AgentContract => ({ … })
    case "ArrowFunctionExpression":
      return node.expression ? typed(node.returnType, node.body) : undefined;
    case "ReturnStatement":
      return typed(enclosing(node, isFunction)?.returnType, node.argument);
    default:
      return undefined;
  }
}

function shapeOf(type: Ast, program: Program): Shape | undefined {
  const manyOf = (member: Ast) => (shapeOf(member, program) === "one" ? "many" : undefined);
  const isWrapper = /^TS(TypeAnnotation|TypeOperator|ParenthesizedType)$/.test(type.type);
  if (isWrapper && "typeAnnotation" in type && type.typeAnnotation)
    return shapeOf(type.typeAnnotation, program);
  if (type.type === "TSArrayType") return manyOf(type.elementType);
  if (type.type === "TSUnionType") {
    const [only, ...others] = (type.types as Ast[]).filter(
      (member) => !/^TS(Undefined|Null)Keyword$/.test(member.type),
    );
    return only && others.length === 0 ? shapeOf(only, program) : undefined;
  }
  if (type.type !== "TSTypeReference") return undefined;
  // Babel 7 calls a type's arguments its parameters.
  const typeArguments =
    type.typeArguments ?? (type as { typeParameters?: typeof type.typeArguments }).typeParameters;
  const [name = "", inner] = [dottedName(type.typeName), typeArguments?.params.at(-1)];
  if (inner && ["Readonly", "Promise"].includes(name)) return shapeOf(inner, program);
  if (inner && ["Array", "ReadonlyArray", "Record"].includes(name)) return manyOf(inner);
  return program.imports.isOurs(type.typeName, "AgentContract") ? "one" : undefined;
}

/** `agents.billing`, for the contract in `const agents = { billing: defineContract({ … }) }`. */
function holderOf(expression: Ast): string {
  const names: (string | undefined)[] = [];
  for (let above = parentOf(expression); above; above = parentOf(above)) {
    if (above.type === "ExportDefaultDeclaration") names.push("default");
    else if (above.type === "AssignmentExpression") names.push(dottedName(above.left));
    else if ("key" in above) names.push(propertyName(above.key, "computed" in above && above.computed));
    else if ("id" in above && above.id) names.push(dottedName(unwrapped(above.id)));
  }
  return names.filter(Boolean).reverse().join(".");
}
