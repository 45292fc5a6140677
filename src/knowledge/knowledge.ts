/** A piece of a source, word for word. */
export type Passage = {
  text: string;
  /** The source's title or file name. */
  title: string;
  /** Only for a source on the web. A local path is never shown. */
  url?: string;
  heading?: string;
  page?: number;
};

/** Where a passage is from, such as `Handbook, Returns, page 3`. */
export const originOf = ({ title, heading, page }: Passage): string =>
  [title, heading !== title && heading, page && `page ${page}`].filter(Boolean).join(', ');

/** What the bots know. One bot never finds another's passages. */
export interface Knowledge {
  /** Asked on every turn, so it is answered from memory. */
  has(bot: string): Promise<boolean>;
  /** For a process that serves: loads the indexes, and any new bot's from now on, so that no question has to. */
  prepare?(): Promise<void>;
  /** The best passages first. None when nothing is relevant. */
  search(bot: string, query: string, limit: number): Promise<Passage[]>;
}
