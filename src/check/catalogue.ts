import { didYouMean, suggester } from "../base/text/nearest.js";
import { quote } from "../base/text/escape.js";
import { type AnyRule, readsAgents } from "./rule.js";

/** The rules of one run, and the ways in which people name them. */
export class Catalogue {
  readonly rules: readonly AnyRule[];
  readonly #byName = new Map<string, AnyRule>();
  readonly #nearest: (word: string) => string | undefined;

  constructor(rules: readonly AnyRule[]) {
    this.rules = rules;
    for (const rule of rules) {
      if (readsAgents(rule) && new Set(rule.reads).size > 1)
        throw new Error(`the rule ${rule.id} reads "agents", so it cannot also read a contract`);
      for (const name of [rule.id, rule.name]) {
        if ((this.find(name) ?? rule) !== rule) throw new Error(`two rules are called ${quote(name)}`);
        this.#byName.set(name.toLowerCase(), rule);
      }
    }
    this.#nearest = suggester(rules.flatMap(({ id, name }) => [id, name]));
  }

  /** By id or name, in any case, with or without a plugin's prefix. */
  find(name: string): AnyRule | undefined {
    return this.#byName.get(name.slice(name.lastIndexOf("/") + 1).toLowerCase());
  }

  /** Whether a name is a mistake. `acme/has-owner` is not: a team's rule is not loaded in every host. */
  isUnknown(name: string): boolean {
    return !this.find(name) && (!name.includes("/") || name.startsWith("aclint/"));
  }

  adviceOn(unknownName: string): string {
    return didYouMean(this.#nearest(unknownName)) ?? "`aclint explain` lists the rules";
  }
}
