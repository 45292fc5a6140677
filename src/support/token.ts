import { createHash, randomBytes } from 'node:crypto';

/** 128 unguessable bits as 22 characters that are safe in a URL and in a button's data. */
export const randomToken = (): string => randomBytes(16).toString('base64url');

/** What is stored in place of a token, so that reading the database opens nothing. */
export const hashOf = (token: string): string => createHash('sha256').update(token).digest('base64url');
