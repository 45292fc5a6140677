import { z } from 'zod';

/** The knowledge settings of one bot. */
export const knowledgeSettings = {
  /** Addresses, and files and folders. A config file's paths are made absolute when it is read. */
  knowledge: z.array(z.string().min(1)).default([]),
  includeSources: z.boolean().default(true),
};
