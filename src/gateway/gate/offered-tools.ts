import { valueAt } from "../../base/data.js";
import type { Exchange } from "../exchange.js";
import { isModern, paramsLike } from "../protocol/era.js";
import type { Request } from "../protocol/message.js";
import type { Requester } from "../protocol/requester.js";
import { fetchToolPages, filterPage, toolsOn } from "./listing.js";
import type { Pin } from "./pin.js";

/** The server's tools, as of one listing. */
interface Listing {
  readonly tools: readonly unknown[];
  readonly staleAt: number;
}

const MAX_LIST_ATTEMPTS = 5;

const nameOf = (tool: unknown) => valueAt(tool, ["name"]);

/** Which of the server's tools the client is offered: those that are bound and, with a pin, unchanged. */
export class OfferedTools {
  /** Whether a legacy server has declared that it announces each change to its tools. */
  announcesChanges = false;
  #lastListing: Listing | undefined;
  #pendingListing: Promise<Listing> | undefined;
  #changes = 0;

  constructor(
    private readonly isBound: (name: unknown) => boolean,
    private readonly pin: Pin | undefined,
    private readonly server: Requester,
  ) {}

  /** Serves one page of `tools/list`. */
  async list(exchange: Exchange, isUnfiltered: boolean): Promise<void> {
    const page = await exchange.forward();
    if (!page) return;
    // The page may show a change that the server never announced.
    this.#lastListing = undefined;
    const keep = (tool: unknown) => this.isBound(nameOf(tool)) && (this.pin?.matches(tool) ?? true);
    exchange.reply(
      page.result === undefined || isUnfiltered
        ? page.text
        : filterPage(page, keep, isModern(exchange.request)),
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
    const { tools } = await this.#listingFor(exchange);
    const named = tools.filter((tool) => nameOf(tool) === name);
    // Of two tools with one name, either may be the one that runs.
    return named.length > 0 && named.every((tool) => pin.matches(tool));
  }

  /** The server has announced that its tools have changed. */
  onChange(): void {
    this.#lastListing = undefined;
    this.#changes++;
  }

  #listingFor(exchange: Exchange): Listing | Promise<Listing> {
    if (this.#lastListing && performance.now() < this.#lastListing.staleAt) return this.#lastListing;
    exchange.release();
    return (this.#pendingListing ??= this.#fetch(exchange.request).finally(() => {
      this.#pendingListing = undefined;
    }));
  }

  async #fetch(request: Request): Promise<Listing> {
    // A modern server announces changes only on request, and a list that gives no lifetime has none.
    const defaultTtlMs = this.announcesChanges && !isModern(request) ? Infinity : 0;
    for (let attempt = 0; attempt < MAX_LIST_ATTEMPTS; attempt++) {
      const changes = this.#changes;
      const pages = await fetchToolPages(this.server, paramsLike(request));
      if (changes !== this.#changes) continue;
      const lifetimes = pages.map(({ result }) => Number(valueAt(result, ["ttlMs"]) ?? defaultTtlMs) || 0);
      const staleAt = performance.now() + Math.min(...lifetimes);
      return (this.#lastListing = { tools: pages.flatMap(toolsOn), staleAt });
    }
    throw new Error("the server's tools changed each time that they were listed");
  }
}
