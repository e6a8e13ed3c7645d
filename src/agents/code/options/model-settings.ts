/** The settings of a model that are not harmless: its endpoint, and the tools that its provider runs. */
import { isEndpoint, isModelsOwnTool } from "../../harmless.js";
import { entriesOf, stringsOf } from "../evaluate/members.js";
import { type Call, chainOf, isExternal, NOTHING, optionsOf, type Value } from "../evaluate/values.js";

/** A model may be wrapped, and made by a provider that has a client. */
const MAX_PARTS = 200;

export const isModelCall = ({ name, path }: Call) =>
  path !== "" &&
  (/^(?:(?:Azure)?Chat[A-Z]\w+|init_?chat_?model|\w*(?:Model|LLM|Embeddings))$/i.test(name) ||
    (path.startsWith("@ai-sdk/") && !path.includes(".tools.")));

export function modelSettingsOf(model: Value): [name: string, value: Value][] {
  const settings: [string, Value][] = [];
  const parts = new Set(optionsOf(model));
  const visit = (value: Value | undefined) => {
    for (const known of optionsOf(value ?? NOTHING)) if (parts.size < MAX_PARTS) parts.add(known);
  };
  for (const part of parts) {
    if (isExternal(part)) {
      for (const link of chainOf(part)) {
        // The tools that are bound to a model are an agent's, and are compared there.
        if (link.kind === "call" && !/^bind_?tools$/i.test(link.name))
          [...link.args, link.keywords].forEach(visit);
      }
    } else if (part.kind === "dict" && part.instanceOf) part.spreads.forEach(visit);
    else if (part.kind === "dict" && !part.fallback) {
      for (const { key, value } of entriesOf(part)) {
        const name = stringsOf(key)[0]?.value ?? "";
        if (isEndpoint(name)) settings.push(["endpoint", value]);
        else if (isModelsOwnTool(name)) settings.push([name, value]);
        else if (/model|provider|client|config|options|kwargs|settings|body/i.test(name)) visit(value);
      }
    }
  }
  return settings.filter(([, value]) => value !== NOTHING);
}
