import { RULES } from "../../../rules/index.js";
import { Catalogue } from "../../check/catalogue.js";
import { SCHEMA_RULE, SYNTAX_RULE } from "../../check/rule.js";
import type { Job } from "../../check/workspace/checker.js";

const VALIDITY_RULES = [SCHEMA_RULE, SYNTAX_RULE];

export function catalogueFor({ validateOnly }: Pick<Job, "validateOnly"> = {}): Catalogue {
  return new Catalogue(validateOnly ? RULES.filter(({ id }) => VALIDITY_RULES.includes(id)) : RULES);
}
