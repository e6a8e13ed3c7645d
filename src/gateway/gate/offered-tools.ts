import { type Data, valueAt } from "../../base/data.js";
import type { Exchange } from "../exchange.js";
import { isModern, paramsLike } from "../protocol/era.js";
import type { Response } from "../protocol/message.js";
import type { Requester } from "../protocol/requester.js";
import { fetchToolPages, filterPage, toolsOn } from "./listing.js";
import type { Pin } from "./pin.js";

/** The bound tools that the server has as they were pinned, as of one listing. */
interface PinCheck {
  readonly unchanged: ReadonlySet<unknown>;
  readonly staleAt: number;
}

const MAX_LIST_ATTEMPTS = 5;

const nameOf = (tool: unknown) => valueAt(tool, ["name"]);

/** Which of the server's tools the client is offered: those that are bound and, with a pin, unchanged. */
export class OfferedTools {
  #lastCheck: PinCheck | undefined;
  #pendingCheck: Promise<PinCheck> | undefined;
  #changes = 0;

  constructor(
    private readonly isBound: (name: unknown) => boolean,
    private readonly pin: Pin | undefined,
    private readonly server: Requester,
  ) {}

  /** Serves one page of `tools/list`. */
  async list(exchange: Exchange): Promise<void> {
    const page = await exchange.forward();
    if (!page) return;
    // The page may show a change that the server never announced.
    this.#lastCheck = undefined;
    const keep = (tool: unknown) => this.isBound(nameOf(tool)) && (this.pin?.matches(tool) ?? true);
    exchange.reply(
      page.result === undefined ? page.text : filterPage(page, keep, isModern(exchange.request)),
    );
  }

  /**
   * Whether a bound tool is as it was pinned. A client may call a tool that it never listed, so the gateway
   * lists the tools itself, once for all the calls that are waiting.
   * @throws if the server will not list them.
   */
  async isUnchanged(name: string, exchange: Exchange): Promise<boolean> {
    const { pin } = this;
    if (!pin) return true;
    if (this.#lastCheck && performance.now() < this.#lastCheck.staleAt)
      return this.#lastCheck.unchanged.has(name);
    exchange.release();
    this.#pendingCheck ??= this.#listAndCompare(pin, paramsLike(exchange.request)).finally(() => {
      this.#pendingCheck = undefined;
    });
    return (await this.#pendingCheck).unchanged.has(name);
  }

  /** The server has announced that its tools have changed. */
  onChange(): void {
    this.#lastCheck = undefined;
    this.#changes++;
  }

  async #listAndCompare(pin: Pin, params: Data): Promise<PinCheck> {
    for (let attempt = 0; attempt < MAX_LIST_ATTEMPTS; attempt++) {
      const changes = this.#changes;
      const pages = await fetchToolPages(this.server, params);
      if (changes === this.#changes) return (this.#lastCheck = this.#compare(pages, pin));
    }
    throw new Error("the server's tools changed each time that they were listed");
  }

  #compare(pages: readonly Response[], pin: Pin): PinCheck {
    const tools = pages.flatMap(toolsOn).filter((tool) => this.isBound(nameOf(tool)));
    const unchanged = new Set(tools.map(nameOf));
    // Of two tools with one name, either may be the one that runs.
    for (const tool of tools) if (!pin.matches(tool)) unchanged.delete(nameOf(tool));
    // A legacy server announces each change. A modern one does so only on request, and says how long a list holds.
    const lifetimes = pages.map(({ result }) => Number(valueAt(result, ["ttlMs"]) ?? Infinity));
    return { unchanged, staleAt: performance.now() + Math.min(...lifetimes) };
  }
}
