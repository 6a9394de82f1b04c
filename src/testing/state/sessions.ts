import { BoundedMap } from "./bounded-map.js";
import { ServerState, type Setup } from "./state.js";

/** Separate states by name, for tests that run in parallel. The main session has no name. */
export class Sessions {
  #main: ServerState;
  readonly #named = new BoundedMap<string, ServerState>();

  constructor(private readonly setup: Setup) {
    this.#main = new ServerState(setup);
  }

  /** A named session is created when it is first used. */
  get(name?: string): ServerState {
    if (name === undefined) return this.#main;
    const state = this.#named.get(name) ?? new ServerState(this.setup);
    // Setting it again makes it the newest, so that only idle sessions are dropped.
    this.#named.set(name, state);
    return state;
  }

  reset(name?: string): void {
    if (name === undefined) this.#main = new ServerState(this.setup);
    else this.#named.delete(name);
  }
}
