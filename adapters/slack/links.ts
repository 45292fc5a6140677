// Only a new post can turn previews off. Slack does not say what it fetches for a stream or an edit, and a fetch is
// enough to leak what a model wrote into an address, so neither ever carries a link.
import type { Post } from './render.ts';

const LINK_JOINT = /:(?=\/\/)|(?<=[\p{L}\p{N}])\.(?=\p{L}{2})/gu;

export const mayHoldLink = ({ blocks }: Post): boolean =>
  blocks.some((block) => block.type === 'markdown' && block.text.search(LINK_JOINT) >= 0);

/** For titles and notifications: reads the same, but a zero-width space breaks every address. */
export const withoutLinks = (text: string): string => text.replace(LINK_JOINT, '$&\u200b');
