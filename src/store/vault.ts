import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { UserError } from '../support/errors.ts';

const PREFIX = 'sealed:';
const CIPHER = 'aes-256-gcm';
const IV_BYTES = 12;
const TAG_BYTES = 16;

/** Encrypts secrets at rest. */
export interface Vault {
  seal(secret: string): string;
  open(sealed: string): string;
}

export function createVault(hexKey: string): Vault {
  const key = Buffer.from(hexKey, 'hex');
  return {
    seal(secret) {
      const iv = randomBytes(IV_BYTES);
      const cipher = createCipheriv(CIPHER, key, iv);
      const body = Buffer.concat([cipher.update(secret, 'utf8'), cipher.final()]);
      return PREFIX + Buffer.concat([iv, cipher.getAuthTag(), body]).toString('base64url');
    },
    open(sealed) {
      const bytes = Buffer.from(sealed.slice(PREFIX.length), 'base64url');
      const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, IV_BYTES));
      decipher.setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
      try {
        return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()]).toString();
      } catch {
        throw new UserError('ERRAND_SECRET_KEY is not the key that this database was encrypted with. Set that key.');
      }
    },
  };
}
