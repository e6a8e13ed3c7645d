import { type OpenPlace, UNPARSED } from "../../agents/model.js";
import { type Inventories, pairInScopes } from "./scopes.js";
import { newServer, removedServer, serverChanges } from "./servers.js";
import type { ToolChange } from "./tool-change.js";

/** Open places that are new, and what changed in the MCP servers among them. */
export function openPlaceChanges(sides: Inventories, isUnchanged: (file: string) => boolean): ToolChange[] {
  const { before, after } = sides;
  const settingsOf = ({ server }: OpenPlace) => JSON.stringify(server ?? null);
  const { partners, unpaired } = pairInScopes(sides, [before.open, after.open], ({ key }) => key, [
    (place) => `${place.file}\0${settingsOf(place)}`,
    settingsOf,
    ({ file }) => file,
  ]);
  const changes = after.open.flatMap((now) => {
    const was = partners.get(now);
    if (!was)
      return now.server && now.inSettings
        ? newServer(now, now.server)
        : unclear(now, "there may be new tools here");
    if (was.server && now.server) return serverChanges(now, was.server, now.server);
    // An edit to a file that cannot be read may add anything.
    const isEdited = () =>
      !isUnchanged(now.file) &&
      !before.finder.view.read(was.file, "whole").equals(after.finder.view.read(now.file, "whole"));
    return now.key === UNPARSED && isEdited()
      ? unclear(now, "this file changed, and may have new tools")
      : [];
  });
  // Any other open place may be gone only because its tools are now known.
  return [...changes, ...[...unpaired].flatMap((was) => (was.server ? removedServer(was, was.server) : []))];
}

function unclear(place: OpenPlace, what: string): ToolChange {
  const { server, key, reason } = place;
  const topic = server
    ? ({ kind: "server", subject: server.name ?? key } as const)
    : ({ kind: "open_place", subject: key } as const);
  return { direction: "unclear", ...topic, message: `${what}: ${reason}`, place };
}
