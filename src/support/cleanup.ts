type Closable = { close(): Promise<void> | void };

/** Collects what was opened, to close it in the reverse order. One failure does not keep the rest open. */
export class Cleanup {
  readonly #opened: Closable[] = [];

  add<Opened extends Closable>(opened: Opened): Opened {
    this.#opened.push(opened);
    return opened;
  }

  async close(onError: (error: unknown) => void): Promise<void> {
    for (let last = this.#opened.pop(); last; last = this.#opened.pop()) {
      try {
        await last.close();
      } catch (error) {
        onError(error);
      }
    }
  }
}
