import { basename, dirname } from "node:path";
import { relativeTo } from "../../repository/paths.js";
import { syntaxOf } from "../data/syntax.js";
import { type Place, startOfFile } from "../place.js";
import { AgentBuilder } from "./builder.js";
import type { Files } from "./files.js";
import type { Read } from "./keys.js";
import type { Inherited, Role } from "./permissions.js";

/** A coding agent, and how its files are read. */
export interface Client {
  /** The `framework` of its agents. */
  readonly id: string;
  /** The paths of its files from a project's folder, with forward slashes. */
  readonly files: RegExp;
  /** A file without this text is not read, where most such files say nothing of an agent. */
  readonly marker?: RegExp;
  /** The id of a client that understands more of a file that is linked into the folders of both. */
  readonly yieldsTo?: string;
  readonly read: (project: Project) => AgentBuilder[];
}

/** The files of one client in one folder. */
export class Project {
  constructor(
    readonly client: Client,
    readonly home: string,
    private readonly paths: readonly string[],
    readonly files: Files,
  ) {}

  pathsOf(pattern: RegExp): string[] {
    return this.paths.filter((file) => pattern.test(relativeTo(this.home, file).toLowerCase()));
  }

  agent(name: string, role: Role, at: Place, base?: Inherited): AgentBuilder {
    return new AgentBuilder({ name, framework: this.client.id, role, home: this.home, at, base }, this.files);
  }

  /** The project's own agent, from each kind of file in turn. It stands at the first of them. */
  settings(name: string, kinds: readonly (readonly [RegExp, Read])[], base?: Inherited): AgentBuilder {
    const found = kinds.flatMap(([pattern, read]) => this.pathsOf(pattern).map((file) => ({ file, read })));
    const agent = this.agent(
      name,
      "settings",
      startOfFile(found[0]?.file ?? this.paths[0] ?? this.home),
      base,
    );
    agent.isBuiltIn = true;
    for (const { file, read } of found) {
      const settings = this.files.settings(file);
      const mistake = this.files.mistakes.get(file);
      read(settings, agent);
      if (mistake)
        agent.flaw(
          settings.placed(mistake),
          `this is not valid ${syntaxOf(file)}, so ${name} may ignore the file and its limits`,
          "mend the syntax here",
        );
    }
    return agent;
  }

  /** One agent for each file, named as the file is. */
  each(role: Role, pattern: RegExp, read: Read, parent?: AgentBuilder): AgentBuilder[] {
    return this.pathsOf(pattern).flatMap((file) => {
      const settings = this.files.settings(file);
      // A README among the sub-agents is none of them.
      if (role === "sub-agent" && !settings.isSet && /readme\.md$/i.test(file)) return [];
      const stem = basename(file).replace(/(?:\.(?:agent|prompt|chatmode))?\.\w+$/i, "");
      const agent = this.agent(
        /^skill$/i.test(stem) ? basename(dirname(file)) : stem,
        role,
        settings.at,
        parent,
      );
      agent.isSandboxed = parent?.isSandboxed ?? false;
      read(settings, agent);
      return agent;
    });
  }
}
