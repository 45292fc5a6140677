/** Tells every process, this one included, that something changed. */
export interface Signals {
  send(topic: string, payload?: string): Promise<void>;
  /** Signals are lost while the connection is down, so each listener is also called with no payload when it is back. */
  on(topic: string, listener: (payload?: string) => void): void;
}
