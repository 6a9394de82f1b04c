import { PromptCache } from "../../cache/prompt-cache.js";
import type { MockOptions } from "../options.js";
import { Script } from "../script/script.js";
import { Batches } from "./batches.js";
import { BoundedMap } from "./bounded-map.js";
import { Ids } from "./ids.js";
import { PausedTurns } from "./paused-turns.js";
import type { ReceivedRequest } from "./request-log.js";
import { Threads } from "./threads.js";

/** Everything that the test server remembers. A reset replaces this object. */
export class ServerState {
  readonly now = (): number => this.options.now?.() ?? Date.now();
  readonly script = new Script();
  readonly requests = new BoundedMap<ReceivedRequest, ReceivedRequest>();
  readonly ids = new Ids();
  readonly threads = new Threads(this.now);
  readonly batches = new Batches(this.now);
  readonly pausedTurns = new PausedTurns();
  readonly cache = new PromptCache();

  constructor(readonly options: MockOptions) {}
}
