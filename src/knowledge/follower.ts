/** Keeps something in memory in step with the database. */
export interface Follower {
  /** Updates in the background, after any update that is running. */
  changed(): void;
  isCurrent(): boolean;
  /** Resolves once every change so far is in. If the last update failed, it tries again. */
  caughtUp(): Promise<void>;
}

/** Starts the first update at once. */
export function follow(update: () => Promise<void>, report: (error: unknown) => void): Follower {
  let latest = Promise.resolve();
  let state: 'queued' | 'running' | 'current' | 'failed' = 'failed';

  function changed() {
    if (state === 'queued') return;
    state = 'queued';
    const run = () => {
      state = 'running';
      return update();
    };
    const mine = latest.then(run, run);
    latest = mine;
    const end = (outcome: typeof state) => {
      if (latest === mine) state = outcome;
    };
    mine.then(
      () => end('current'),
      (error) => {
        end('failed');
        report(error);
      },
    );
  }

  changed();
  return {
    changed,
    isCurrent: () => state === 'current',
    caughtUp() {
      if (state === 'failed') changed();
      return latest;
    },
  };
}
