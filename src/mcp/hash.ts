import { createHash } from 'node:crypto';

/** What is stored in place of a token. Tokens are random, so a fast hash with no salt is enough. */
export const hashOf = (token: string): string => createHash('sha256').update(token).digest('base64url');
