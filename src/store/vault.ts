import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { UserError } from '../support/errors.ts';

const PREFIX = 'sealed:';
const SEALED = /sealed:[\w-]+/g;
const CIPHER = 'aes-256-gcm';
const IV_BYTES = 12;
const TAG_BYTES = 16;

/** Encrypts secrets at rest. */
export interface Vault {
  seal(secret: string): string;
  open(sealed: string): string;
  /** For the process that has just rotated the key. */
  rekey(hexKey: string): void;
}

/** A key file holds several keys while one replaces another. The first seals, and any of them opens. */
export function createVault(hexKeys: string): Vault {
  const read = (text: string) => text.split(/\s+/).map((hex) => Buffer.from(hex, 'hex')) as [Buffer, ...Buffer[]];
  let keys = read(hexKeys);
  return {
    seal(secret) {
      const iv = randomBytes(IV_BYTES);
      const cipher = createCipheriv(CIPHER, keys[0], iv);
      const body = Buffer.concat([cipher.update(secret, 'utf8'), cipher.final()]);
      return PREFIX + Buffer.concat([iv, cipher.getAuthTag(), body]).toString('base64url');
    },
    open(sealed) {
      const bytes = Buffer.from(sealed.slice(PREFIX.length), 'base64url');
      for (const key of keys) {
        const secret = decrypt(key, bytes);
        if (secret !== undefined) return secret;
      }
      throw new UserError('ERRAND_SECRET_KEY is not the key that this database was encrypted with. Set that key.');
    },
    rekey(hexKey) {
      keys = read(hexKey);
    },
  };
}

function decrypt(key: Buffer, bytes: Buffer): string | undefined {
  try {
    const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, IV_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()]).toString();
  } catch {
    return undefined;
  }
}

/** Seals each sealed value in a text anew, and those inside it. What only looks like one, as in a message, stays. */
export const resealAll = (vault: Vault, text: string): string =>
  text.replace(SEALED, (sealed) => {
    try {
      return vault.seal(resealAll(vault, vault.open(sealed)));
    } catch {
      return sealed;
    }
  });
