// Anyone can send to a listener, so the memory that messages take before and while they are handled is capped.

const MIB = 2 ** 20;
/** For bodies that are arriving or waiting their turn, and for answers that nobody has read. */
const MAX_BUFFERED_BYTES = 32 * MIB;
/** What a request's own objects take, whatever its body. */
const OVERHEAD_BYTES = 4096;
/** The most that a parsed list, object or member takes, beside its text. */
const BYTES_PER_VALUE = 256;
const [OPEN_BRACKET, OPEN_BRACE, COMMA] = Buffer.from("[{,");
/** Small messages have a lane of their own, so that they never wait for large ones. */
const SMALL_MESSAGE_BYTES = MIB / 4;
const [SMALL_LANE_BYTES, LARGE_LANE_BYTES] = [32 * MIB, 64 * MIB];

/** A share of the buffered bytes. */
export interface Reservation {
  resize(bytes: number): void;
  release(): void;
}

/** The messages that one listener has taken in and not finished with. */
export class Backlog {
  /** Oldest first. */
  readonly #reservations = new Set<{ bytes: number; readonly evict: () => void }>();
  #bufferedBytes = 0;
  readonly #smallLane = new Lane(SMALL_LANE_BYTES);
  readonly #largeLane = new Lane(LARGE_LANE_BYTES);

  /** Past the cap the oldest reservations are evicted, so a stalled upload cannot keep a new one out. */
  reserve(evict: () => void): Reservation {
    const reservation = { bytes: 0, evict };
    this.#reservations.add(reservation);
    const resize = (bytes: number) => {
      if (!this.#reservations.has(reservation)) return;
      this.#bufferedBytes += bytes + OVERHEAD_BYTES - reservation.bytes;
      reservation.bytes = bytes + OVERHEAD_BYTES;
      if (this.#bufferedBytes > MAX_BUFFERED_BYTES) this.#evictOldest();
    };
    const release = () => {
      if (this.#reservations.delete(reservation)) this.#bufferedBytes -= reservation.bytes;
    };
    resize(0);
    return { resize, release };
  }

  /** Calls `handle` once there is room to parse the message. Gives undefined if it is evicted while it waits. */
  async handle<Result>(
    message: Buffer,
    handle: (text: string) => Promise<Result>,
  ): Promise<Result | undefined> {
    const size = Math.min(parsedSizeOf(message), LARGE_LANE_BYTES);
    const lane = size <= SMALL_MESSAGE_BYTES ? this.#smallLane : this.#largeLane;
    if (!lane.tryEnter(size) && !(await this.#waitFor(lane, size, message.buffer.byteLength)))
      return undefined;
    try {
      return await handle(message.toString());
    } finally {
      lane.leave(size);
    }
  }

  #waitFor(lane: Lane, size: number, bufferedBytes: number): Promise<boolean> {
    return new Promise((resolve) => {
      const reservation = this.reserve(() => {
        cancel();
        resolve(false);
      });
      const cancel = lane.enqueue(size, () => {
        reservation.release();
        resolve(true);
      });
      reservation.resize(bufferedBytes);
    });
  }

  #evictOldest(): void {
    for (const oldest of this.#reservations) {
      if (this.#bufferedBytes <= MAX_BUFFERED_BYTES) return;
      this.#reservations.delete(oldest);
      this.#bufferedBytes -= oldest.bytes;
      oldest.evict();
    }
  }
}

/** An estimate from above. A megabyte of text stays small, but one of `[[[…` takes ninety. */
function parsedSizeOf(message: Buffer): number {
  let values = 0;
  for (let at = 0; at < message.length; at++) {
    const byte = message[at];
    if (byte === OPEN_BRACKET || byte === OPEN_BRACE || byte === COMMA) values++;
  }
  // The bytes, and two strings of two bytes a character.
  return OVERHEAD_BYTES + 5 * message.length + values * BYTES_PER_VALUE;
}

/** A semaphore that counts bytes, and serves in order. */
class Lane {
  readonly #waiting = new Set<{ readonly size: number; readonly enter: () => void }>();
  #leaving = 0;

  constructor(private free: number) {}

  tryEnter(size: number): boolean {
    if (this.#waiting.size > 0 || size > this.free) return false;
    this.free -= size;
    return true;
  }

  /** Gives the function that leaves the queue. */
  enqueue(size: number, enter: () => void): () => void {
    const waiter = { size, enter };
    this.#waiting.add(waiter);
    this.#admit();
    return () => {
      this.#waiting.delete(waiter);
      this.#admit();
    };
  }

  /** The room is free from the event loop's next turn, so that sockets are read between large messages. */
  leave(size: number): void {
    if (this.#leaving === 0) {
      setImmediate(() => {
        this.free += this.#leaving;
        this.#leaving = 0;
        this.#admit();
      });
    }
    this.#leaving += size;
  }

  #admit(): void {
    for (const waiter of this.#waiting) {
      if (waiter.size > this.free) return;
      this.#waiting.delete(waiter);
      this.free -= waiter.size;
      waiter.enter();
    }
  }
}
