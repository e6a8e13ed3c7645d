// Data contracts, Pact files and smart contracts' ABIs go by our file names too.
import { type Data, isExtension, isList, isMap } from "../base/data.js";
import { typos } from "../base/text/nearest.js";
import { TABLE_KEY } from "./model.js";
import { COMMON, ONLY_1_2, VERSION_1 } from "./schemas.js";
import { validate } from "./validate.js";

/** A file with one of these, or nearly, was meant to limit an agent. It is never passed over. */
const TELLING_KEYS = [
  "permissions",
  "side_effects",
  "approvals",
  "approval_points",
  "constraints",
  "guardrails",
  "lifecycle",
  TABLE_KEY,
];

const isKnown = (key: string) =>
  [VERSION_1, COMMON, ONLY_1_2].some(({ properties = {} }) => Object.hasOwn(properties, key));

/** Whether data is a map, or a list of maps, that is no Agent Contract and was not meant to be one. */
export function isOtherFormat(data: unknown): boolean {
  // Nearly every contract is settled by this line.
  if (isMap(data) && TELLING_KEYS.some((key) => Object.hasOwn(data, key))) return false;
  const maps = isList(data) ? data : [data];
  if (!maps.every((map): map is Data => isMap(map))) return false;
  const allKeys = [...new Set(maps.flatMap((map) => Object.keys(map)))];
  const keys = allKeys.filter((key) => !isExtension(key));
  if (keys.filter(isKnown).length * 2 >= keys.length) return false;
  return (
    !allKeys.some((key) => TELLING_KEYS.some((telling) => typos(key, telling) <= 2)) &&
    validate(data).length > 0
  );
}
