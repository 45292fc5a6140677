import { z } from 'zod';
import { webAddress } from '../settings/values.ts';
import { isAddress, MAX_PAGES, pageLimitOf } from './location.ts';

const location = z
  .string()
  .min(1)
  .max(2000)
  .refine(
    (text) => !isAddress(text) || webAddress.safeParse(text).success,
    'write a path, or an address that starts with https:// and has no password in it',
  )
  .refine((text) => pageLimitOf(text) >= 1 && pageLimitOf(text) <= MAX_PAGES, `ask for 1 to ${MAX_PAGES} pages`);

/** The knowledge settings of one bot. */
export const knowledgeSettings = {
  /** Addresses, and files and folders. A config file's paths are made absolute when it is read. */
  knowledge: z.array(location).default([]),
  includeSources: z.boolean().default(true),
};
