import { RULES } from "../../rules/index.js";
import { Catalogue } from "../lint/catalogue.js";
import type { Job } from "../workspace/checker.js";

const VALIDITY_RULES = ["schema", "syntax"];

export function catalogueFor({ validateOnly }: Pick<Job, "validateOnly"> = {}): Catalogue {
  return new Catalogue(validateOnly ? RULES.filter(({ name }) => VALIDITY_RULES.includes(name)) : RULES);
}
