import { hash } from "node:crypto";
import { resolve } from "node:path";
import { type Loaded, loadData, loadSource } from "../../contract/load.js";
import type { Contract } from "../../contract/model.js";
import { wildcards } from "../../contract/declarations.js";
import { parseFile } from "../../base/source/parse.js";
import { printable, quote } from "../../base/text/escape.js";
import { reasonOf } from "../../base/text/phrases.js";
import { watchFile, type WatchedFile } from "./contract-file.js";
import { ContractValidationError, ProvisionalContractError } from "../errors.js";
import { snapshot } from "../calls/snapshot.js";

const MAX_SHOWN_ERRORS = 10;

export type Mode = "full" | "draft";

/** The mode in which an enforcer accepts this contract. */
export const modeOf = ({ provisional }: Contract): Mode => (provisional ? "draft" : "full");

/** A contract that is valid, and has nothing that the enforcer must refuse. */
export interface Enforceable {
  readonly contract: Contract;
  /** SHA-256, in hex, of the file or of an embedded contract's `JSON.stringify`. */
  readonly hash: string;
  readonly mode: Mode;
  /** Absent for an embedded contract, which cannot change. */
  readonly change?: WatchedFile["change"];
}

export function loadFile(path: string): Enforceable {
  const { bytes, change } = orRefuse(path, () => watchFile(resolve(path)));
  const documents = loadSource(parseFile(bytes, path));
  const [loaded] = documents;
  if (!loaded || documents.length > 1) {
    throw refusal(path, `it must hold one contract, and holds ${documents.length}`);
  }
  return { ...enforceable(path, loaded, bytes), change };
}

export function loadEmbedded(definition: unknown): Enforceable {
  const [name, copy] = ["the contract", snapshot(definition)];
  if (!copy.copied) throw refusal(name, `it must be plain data, and holds ${copy.flaw}`);
  const json = orRefuse(name, () => JSON.stringify(copy.value ?? null));
  return enforceable(name, loadData(copy.value), json);
}

export function requireMode(loaded: Enforceable, mode: Mode): void {
  if (loaded.mode === mode) return;
  throw mode === "draft"
    ? new ContractValidationError(
        "the contract is not provisional, and draft mode is only for those that are",
      )
    : new ProvisionalContractError(
        'the contract is provisional and awaits promotion: review it and remove "provisional", or use draft mode',
      );
}

function enforceable(name: string, loaded: Loaded, content: Buffer | string): Enforceable {
  if (!loaded.valid) {
    const shown = loaded.errors.slice(0, MAX_SHOWN_ERRORS);
    const hidden = loaded.errors.length - shown.length;
    throw refusal(name, shown.join("; ") + (hidden > 0 ? `; and ${hidden} more` : ""));
  }
  const { contract } = loaded;
  const [wildcard] = wildcards(contract.permissions);
  if (wildcard)
    throw refusal(name, `the permission ${quote(wildcard.value)} is a wildcard; name each action`);
  if (contract.guardrails.budget?.windowMs === 0) {
    throw refusal(name, "guardrails.budgets.window is zero, so the budget would limit nothing");
  }
  return { contract, hash: hash("sha256", content), mode: modeOf(contract) };
}

function orRefuse<Result>(name: string, work: () => Result): Result {
  try {
    return work();
  } catch (cause) {
    throw refusal(name, reasonOf(cause), { cause });
  }
}

function refusal(name: string, reason: string, options?: ErrorOptions): Error {
  return new ContractValidationError(printable(`cannot load ${name}: ${reason}`), options);
}
