import { randomBytes } from 'node:crypto';

/** 128 unguessable bits as 22 characters that are safe in a URL and in a button's data. */
export const randomToken = (): string => randomBytes(16).toString('base64url');
