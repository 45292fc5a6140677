import { clearLine, createInterface, cursorTo } from 'node:readline';
import { Writable } from 'node:stream';

export interface Input {
  /** The next line, typed or piped. Undefined at the end of input, and for Ctrl-C. */
  ask(prompt: string, options?: { hidden?: boolean }): Promise<string | undefined>;
  /** Whether a person typed or pasted that line before its prompt appeared. A pipe's lines are meant to come early. */
  wasTypedAhead(): boolean;
  /** Prints above the prompt, so that what is being typed stays whole. */
  print(text: string): void;
  /** Shows a line that the next one, or anything printed, replaces. Only on a real terminal. */
  flash(line: string): void;
  /** Called for Ctrl-C while nothing is being asked. */
  onInterrupt(listener: () => void): void;
  close(): void;
}

export function openInput(stopping: AbortSignal): Input {
  const { stdin, stdout } = process;
  const terminal = Boolean(stdin.isTTY && stdout.isTTY);
  let asking = false;
  let muted = false;
  let unread = 0;
  let typedAhead = false;
  let interrupt = () => {};

  const echo = new Writable({
    write(chunk, _encoding, done) {
      if (!muted) stdout.write(chunk);
      done();
    },
  });
  const reader = createInterface({
    input: stdin,
    output: Object.defineProperty(echo, 'columns', { get: () => stdout.columns }),
    terminal,
    signal: stopping,
  });
  // Taken at once, so that piped lines wait their turn rather than get lost.
  const lines = reader[Symbol.asyncIterator]();
  let closed = false;
  reader.on('line', () => unread++);
  reader.on('close', () => (closed = true));
  reader.on('SIGINT', () => (asking ? reader.close() : interrupt()));
  reader.on('history', (history) => muted && history.shift());

  function wipe() {
    if (!terminal) return;
    cursorTo(stdout, 0);
    clearLine(stdout, 0);
  }

  return {
    async ask(prompt, { hidden = false } = {}) {
      if (terminal && !closed) {
        reader.setPrompt(prompt);
        reader.prompt(true);
      } else if (hidden) stdout.write(prompt);
      [asking, muted] = [true, hidden];
      typedAhead = terminal && unread > 0;
      const { value } = await lines.next();
      unread--;
      [asking, muted] = [false, false];
      if (hidden || (terminal && value === undefined)) stdout.write('\n');
      return value;
    },
    wasTypedAhead: () => typedAhead,
    print(text) {
      wipe();
      stdout.write(`${text}\n\n`);
      if (asking && terminal && !closed && !muted) reader.prompt(true);
    },
    flash(line) {
      if (!terminal || asking) return;
      wipe();
      stdout.write(line);
    },
    onInterrupt(listener) {
      interrupt = listener;
    },
    close: () => reader.close(),
  };
}
